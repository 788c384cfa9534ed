#!/usr/bin/env bats
# The stand-in for libcuda.so.1, GCC's PTX, and what lab 14 needs of the build.
load helpers

setup_file() {
    flock build/make.lock make -s build/labs/lab14/gcc
    cc -g -Ibuild/cuda/include tests/openacc/driver.c build/sim/libcuda.so.1 -o "$BATS_FILE_TMPDIR/driver"
}

@test "correct OpenACC runs on the device with no findings, optimised or not" {
    for level in -O0 -O2; do
        build/labs/lab14/gcc -g "$level" tests/openacc/constructs.c -lm -o "$BATS_TEST_TMPDIR/program"
        run -0 build/simgpu run --report "$BATS_TEST_TMPDIR/report" "$BATS_TEST_TMPDIR/program"
        [ "$output" = "done" ]
        holds '.findings == [] and (.kernels | length) == 6' "$BATS_TEST_TMPDIR/report"
    done
}

@test "three-way sums and pair registers give the right values" {
    run -0 build/simgpu run "$BATS_FILE_TMPDIR/driver" -- launch
    says "47 87"
}

@test "a driver function that libgomp does not use is refused by name" {
    run -2 build/simgpu run "$BATS_FILE_TMPDIR/driver" -- graph
    says "the driver function cuGraphCreate, at driver.c:"
}

@test "a program that a simulated one starts finds no GPU" {
    run -0 build/simgpu run "$BATS_FILE_TMPDIR/driver" -- start "$BATS_FILE_TMPDIR/driver"
    says "cuInit gave 0" "cuInit gave 100"
    run -0 build/simgpu run "$BATS_FILE_TMPDIR/driver" -- start build/cuda/probe
    [ "$output" = "cuInit gave 0" ]
}

@test "a finding in GCC's code has its line" {
    grade_json lab14 --file solutions/14-openacc/wrong/in-place.c
    holds '.checks[] | select(.id == "clean") | .message | test("in-place.c:[0-9]+: race")'
}

@test "falling back to the host fails" {
    ACC_DEVICE_TYPE=host grade_json lab14 --solution
    holds '.score == 0 and (.checks[] | select(.id == "device") | .message | test("ACC_DEVICE_TYPE"))'
    ACC_DEVICE_TYPE=host run -1 build/simgpu run build/lab14-solution
    says "No kernel was launched"
}

@test "without the compiler, lab 14 says what to install and gives no mark, and other labs build" {
    export OPENACC_CC=$BATS_TEST_TMPDIR/absent
    grade_json lab14
    holds '.status == "error" and .score == null'
    says gcc-12-offload-nvptx
    flock build/make.lock make -s lab04
}
