# Benchmarks. They are never part of `make test`, since they depend on the machine's load.
.PHONY: bench bench-loop bench-class

bench: build/bench/speed build/simgpu ## time the simulator beside native C
	@env time -f 'peak memory of the larger process: %M KiB' build/simgpu run $<

bench-loop: ## time a cold build, and each lab from edit to mark
	@bench/loop

bench-class: lab04 ## time the marking of 200 submissions beside the last release, and a gradebook of 1,000 students
	@bench/class
	@bench/gradebook

build/bench/native.o: bench/native.c bench/native.h
	$(call say,cc,$<)
	$(Q)$(CC) -O2 -fno-tree-vectorize -Icommon/lab -c $< $(OUT)
build/bench/speed.o: bench/speed.cu bench/native.h build/config.mk
	$(call say,nvcc,$<)
	$(Q)$(call compile_cuda,$(FAST_FLAGS))
build/bench/speed: build/bench/speed.o build/bench/native.o
	$(Q)$(call link_cuda)
