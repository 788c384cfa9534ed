# `make validate`: modelled against published times. docs/validation.md explains it.
.PHONY: validate

validate: build/simgpu ## compare modelled with published times (some of them: ONLY=regex)
	+@tests/validation/validate '$(ONLY)'

# build/validation/sm_86/sgemm is tests/validation/sgemm.cu for that architecture.
build/validation/sm_%: tests/validation/$$(notdir $$*).cu tests/validation/harness.h build/config.mk | build/sim/libcudart.so
	$(call say,nvcc,$< for sm_$(*D))
	$(Q)build/nvcc -arch=sm_$(*D) -lineinfo -Icommon/lab -cudart=shared -cudadevrt=none -nodlink -Lbuild/sim $< $(OUT)
