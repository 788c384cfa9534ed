#!/usr/bin/env bats
# tests/tools/run-page: which numbers on a page must be true, and how closely.
load helpers

# Writes a page that shows the first text, under a command that prints the second.
write_page() {
    page=$BATS_TEST_TMPDIR/page.md
    printf '%s\n' "$2" >"$BATS_TEST_TMPDIR/printed"
    printf '%s\n' '```console' "\$ cat '$BATS_TEST_TMPDIR/printed'" "$1" '```' >"$page"
}

accepts() {
    write_page "$1" "$2"
    run -0 tests/tools/run-page "$page"
}

rejects() {
    write_page "$1" "$2"
    run -1 tests/tools/run-page "$page"
    says "$1" "$2"
}

@test "a page's scores and counts must be exact" {
    rejects '  100/100' '  99/100'
    rejects '  100/100' '  10/100'
    rejects '  FAIL  no spills    30%    25/25' '  FAIL  no spills    30%    24/25'
    rejects '16384 load requests, 8.0 sectors each' '16385 load requests, 8.0 sectors each'
    rejects '16384 load requests, 8.0 sectors each' '16384 load requests, 7.9 sectors each'
    rejects '*  0   0xffffffff' '*  0   0x0000ffff'
}

@test "a page's modelled figures may be 5% off, and the compiler's 15%" {
    accepts 'run: 2.9622 ms (modelled)' 'run: 3.0500 ms (modelled)'
    rejects 'run: 2.9622 ms (modelled)' 'run: 3.2000 ms (modelled)'
    accepts 'tiled: 990.6 us modelled' 'tiled: 1.01 ms modelled'
    rejects 'tiled: 990.6 us modelled' 'tiled: 990.6 ms modelled'
    accepts '3%   at 12.2 GB/s' '4%   at 12.0 GB/s'
    rejects '3%   at 12.2 GB/s' '3%   at 4.0 GB/s'
    accepts '  64    50%     237' '  64    50%     240'
    rejects '  64    50%     237' '  64    50%     122'
    accepts '184 bytes stack frame' '200 bytes stack frame'
    rejects '0 bytes stack frame' '8 bytes stack frame'
}

@test "a page's measured times, addresses and temporary names may differ" {
    accepts 'One core takes 3.0 ms (measured).' 'One core takes 1.2 s (measured).'
    accepts '#18 0x000055555555540c in main' '#17 0x0000aaaaaaab0f10 in main'
    accepts 'build/scratch-a1B2c3/lab04.cu' 'build/scratch-Zz9yXw/lab04.cu'
}

@test "--update writes the true lines, each from the line with its label" {
    write_page $'...\npaths 4: 0.9 ms (modelled)\n  50/100' $'paths 2: 0.9 ms (modelled)\npaths 4: 0.2 ms (modelled)\n  15/100'
    run -1 tests/tools/run-page "$page"
    run -0 tests/tools/run-page --update "$page"
    run -0 tests/tools/run-page "$page"
    run cat "$page"
    says $'...\npaths 4: 0.2 ms (modelled)\n  15/100\n'

    write_page 'other words' 'run: 1 ms'
    run -1 tests/tools/run-page --update "$page"
    says 'did not print: other words'
}
