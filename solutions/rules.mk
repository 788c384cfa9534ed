# A wrong answer that is the solution with one mistake is kept as a patch. `make wrong-lab04` writes out all of a lab's
# wrong answers as whole files in build/wrong/lab04/, to read or to give to ./grade --file.
wrong-lab%: FORCE
	@solutions/write-wrong-answers $(wildcard solutions/$*-*) build/wrong/lab$*
	@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,ls build/wrong/lab$*/*)

.PHONY: $(LAB_NAMES:%=refresh-%)
$(LAB_NAMES:%=refresh-%): refresh-%: % build/%-solution
	@solutions/refresh-handout $*
