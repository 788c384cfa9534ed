# Everything that needs a real GPU.
.PHONY: check-gpu
STARTED_AT := $(shell date +%s)
GPU_LABS = $(if $(LABS),$(filter $(LABS:%=lab%),$(LAB_NAMES)),$(LAB_NAMES))
check-gpu: build/doctor/launch ## run everything that needs a real GPU, and write results/CARD.csv [LABS="04 05"] [RESULTS=DIR]
	@card=$$($<) || { echo "make check-gpu needs a GPU, but $$card." >&2; exit 2; }
	-@$(MAKE) -s -k $(GPU_LABS) $(GPU_LABS:%=build/%-solution) $(DEMOS:%=build/demos/%) $(if $(LABS),,build/tests/gpu/peers)
	@STARTED_AT=$(STARTED_AT) tests/gpu/check $(GPU_LABS)

build/tests/gpu/peers.o: tests/gpu/peers.cu $(wildcard solutions/*/lab*.cu) build/config.mk
	$(call say,nvcc,$<)
	$(Q)$(call compile_cuda,$(FAST_FLAGS) $(LAB_FOLDERS:%=-I%))
