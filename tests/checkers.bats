#!/usr/bin/env bats
# Each scenario of tests/checkers/ gives exactly the findings that its comments mark.
load helpers

# The program's name, and the suffix of its build.
check_scenarios() {
    local program=build/tests/checkers/$1${2:-} report=$BATS_TEST_TMPDIR/report.json failed=0 names
    mapfile -t names < <(build/simgpu run "$program")
    ((${#names[@]} > 0))
    for name in "${names[@]}"; do
        run build/simgpu run --report "$report" "$program" -- "$name"
        marks=$(grep -n "// $name [a-z]*: " "tests/checkers/$1.cu" | sed -E "s|^([0-9]+):.*// $name ([a-z]+): |\1 \2 |; s| // .*||")
        found=$(jq -r '.findings[] | "\(.line) \(.kind) \(.message)"' "$report")
        read -r line kind words <<<"$marks"
        if [[ -z $marks ]]; then
            # Only a failed call that the program has noticed may get a note without being marked for one.
            [[ $status -eq 0 && ($output != *': note: '* || $output == *'failed with error'*) ]] && continue
        elif [[ $kind == note ]]; then
            [[ $status -eq 0 && $output == *"$1.cu:$line: note: "*"$words"* ]] && continue
        elif [[ $status -eq 1 && $found == "$line $kind "*"$words"* && $found != *$'\n'* && $output != *Assertion* ]]; then
            continue
        fi
        printf '%s: wanted "%s", and got status %s:\n%s\n' "$name" "$marks" "$status" "$output"
        failed=1
    done
    return "$failed"
}

@test "memory: bounds, alignment, freed memory, host pointers and leaks" { check_scenarios memory; }
@test "init: unwritten memory, but not padding" { check_scenarios init; }
@test "locals: overruns and unset values" { check_scenarios locals; }
@test "locals: the same in a -G build" { check_scenarios locals -debug; }
@test "race: in a warp, between warps and between blocks" { check_scenarios race; }
@test "race: the same in a -G build" { check_scenarios race -debug; }
@test "sync and hang: barriers, masks and endless waits" { check_scenarios sync; }
@test "blocks: flags, fences, locks, grid.sync and named barriers" { check_scenarios blocks; }
@test "blocks: the same in a -G build" { check_scenarios blocks -debug; }
@test "undefined: what PTX leaves undefined, and values that are never used" { check_scenarios undefined; }
@test "undefined: the same in a -G build" { check_scenarios undefined -debug; }
@test "host: managed memory, waiting without a call, and notes" { check_scenarios host; }
@test "stream: hazards with the host and between streams" { check_scenarios stream; }
@test "api and host: ignored errors, sticky errors and the wrong free" { check_scenarios api; }
@test "ordinary CUDA of many kinds is right and clean" { check_scenarios breadth; }
@test "the same in a -G build" { check_scenarios breadth -debug; }
@test "Thrust and CUB are right and clean" { check_scenarios libraries; }
