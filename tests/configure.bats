#!/usr/bin/env bats
# common/make/configure on machines unlike this one: a newer C library, a GPU that comes and goes, and older wheels.
load helpers

setup() {
    eval "set -- $(tail -n 1 build/nvcc | sed 's/ "\$@"//')" # exec NVCC -ccbin COMPILER ...
    real_nvcc=$2
    export NVCC=$real_nvcc

    mkdir "$BATS_TEST_TMPDIR/my kit"
    cp -R --parents common/make common/lab/probe.[ch] tests/fixtures/mock_driver.c "$BATS_TEST_TMPDIR/my kit"
    cd "$BATS_TEST_TMPDIR/my kit" || return
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "$1" >>installed\n' >common/make/install-wheels
}

# A toolkit that can preprocess, but whose headers clash with the machine's in some way that the kit does not know.
clashing_toolkit() {
    mkdir -p "${1%/*}"
    cat >"$1" <<END
#!/bin/sh
case " \$* " in *" -c "*) echo '/usr/include/stdio.h(9): error: a clash' >&2; exit 1 ;; esac
exec "$real_nvcc" "\$@"
END
    chmod +x "$1"
}

# Leaves configure no toolkit but $NVCC and the wheels.
hide_other_toolkits() {
    # shellcheck disable=SC2016
    sed -i '/^candidates=/,/)$/c candidates=("${NVCC:-}")' common/make/configure
}

@test "kernels compile when glibc declares rsqrt, sinpi and cospi" {
    mkdir -p glibc/bits
    cat >glibc/bits/mathcalls.h <<'END'
#include_next <bits/mathcalls.h>
__MATHCALL (rsqrt,, (_Mdouble_ __x));
__MATHCALL (sinpi,, (_Mdouble_ __x));
__MATHCALL (cospi,, (_Mdouble_ __x));
END
    export CPLUS_INCLUDE_PATH=$PWD/glibc
    run -0 common/make/configure
    never_says 'Passing over'

    echo '__global__ void kernel(float *x) { *x = rsqrtf(*x) + sinpif(*x) + cospi(1.0 + *x); }' >kernel.cu
    run -0 build/nvcc -c kernel.cu
}

@test "a toolkit that cannot compile is passed over for one that can" {
    clashing_toolkit old/nvcc
    NVCC=$PWD/old/nvcc PATH=${real_nvcc%/*}:$PATH run -0 common/make/configure
    says "Passing over $PWD/old/nvcc" 'C or C++ library' 'error: a clash' 'Using CUDA'
    run -1 grep old/nvcc build/nvcc
}

@test "when no toolkit can compile, the cause and the cure are named" {
    hide_other_toolkits
    clashing_toolkit old/nvcc
    clashing_toolkit build/venv/lib/python3.11/site-packages/nvidia/cu13/bin/nvcc
    NVCC=$PWD/old/nvcc run -1 common/make/configure
    says 'error: a clash' 'Install a newer CUDA'
    [ "$(cat installed)" = toolkit ]
}

@test "wheels are installed again when their pins change, and not otherwise" {
    local wheel=build/venv/lib/python3.11/site-packages/nvidia/cu13/bin/nvcc
    hide_other_toolkits
    unset NVCC
    mkdir -p ${wheel%/*}
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$real_nvcc" >$wheel
    chmod +x $wheel

    common/make/configure
    common/make/configure
    [ "$(cat installed)" = toolkit ]
    echo nvidia-more==1 >>common/make/toolkit.txt
    common/make/configure
    [ "$(cat installed)" = $'toolkit\ntoolkit' ]

    mkdir build/venv/cublas
    touch build/venv/cublas/{libcublas.so.13,cublas_v2.h}
    mv build/cuda build/real-cuda
    mkdir build/cuda
    ln -s ../venv/cublas build/cuda/include
    echo nvidia-cublas==1 >build/venv/cublas.installed
    run -0 common/make/find-cublas 13.2 "$(realpath build/venv/cublas)"
    [ "$(tail -n 1 installed)" = cublas ]
}

@test "hiding the GPU, and showing it again, changes nothing that a build depends on" {
    mkdir mock
    cc -D_GNU_SOURCE -shared -fPIC tests/fixtures/mock_driver.c -o mock/libcuda.so.1
    export LD_LIBRARY_PATH=$PWD/mock MOCK_HARDWARE=8.6
    CUDA_VISIBLE_DEVICES=0 common/make/configure
    grep -x 'GPU_ARCHITECTURE := 86' build/config.mk
    before=$(stat -c '%i %y' build/config.mk build/nvcc)

    CUDA_VISIBLE_DEVICES=-1 common/make/configure
    CUDA_VISIBLE_DEVICES=1 common/make/configure
    [ "$(stat -c '%i %y' build/config.mk build/nvcc)" = "$before" ]

    CUDA_VISIBLE_DEVICES=2 MOCK_HARDWARE=8.0 common/make/configure
    grep -x 'GPU_ARCHITECTURE := 80 86' build/config.mk
}
