#!/usr/bin/env bats
# The simulator on hosts unlike this one: pages of 64 KiB, and a newer malloc.
load helpers

setup_file() {
    cc -D_GNU_SOURCE -shared -fPIC tests/fixtures/large_pages.c -o "$BATS_FILE_TMPDIR/large_pages.so" -ldl
}

with_large_pages() {
    LD_PRELOAD=$BATS_FILE_TMPDIR/large_pages.so "$@"
}

@test "with 64 KiB pages, lab 04's solution gets the same report" {
    expected=$(./grade 4 --solution --device sim)
    run -0 with_large_pages ./grade 4 --solution --device sim
    [ "$output" = "$expected" ]
}

@test "with 64 KiB pages, mistakes with pinned memory are still found" {
    local program=build/tests/fixtures/pinned_mistakes
    make -s CONFIGURED=1 $program
    run -0 with_large_pages build/simgpu run $program -- none
    run -1 with_large_pages build/simgpu run $program -- early
    says 'may still be reading'
    run -1 with_large_pages build/simgpu run $program -- overrun
    says 'as far as byte 220000'
    run -1 with_large_pages build/simgpu run $program -- freed
    says 'after it was freed'
}

@test "a copy that overruns a large block of glibc 2.43's malloc is found" {
    local program=build/tests/fixtures/new_malloc
    make -s CONFIGURED=1 $program
    run -0 build/simgpu run $program -- 0
    run -1 build/simgpu run $program -- 100
    says 'source on the host'
}
