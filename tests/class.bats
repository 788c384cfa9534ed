#!/usr/bin/env bats
# Marking a class: finding the students, the tables, and picking up again.
load helpers

starter=labs/04-pinned-memory/lab04.cu
solution=solutions/04-pinned-memory/lab04.cu

setup() {
    # Under labs/, since the folders above a class must not matter.
    in=$BATS_TEST_TMPDIR/labs/02 out=$BATS_TEST_TMPDIR/out
    mkdir -p "$in"
}

put() {
    mkdir -p "$(dirname "$in/$2")"
    cp "$1" "$in/$2"
}

zipped() {
    (cd "$in" && zip -qry ../../class.zip .)
    echo "$BATS_TEST_TMPDIR/class.zip"
}

@test "a Canvas download: every student gets a row, and only those with a mark are imported" {
    put "$solution" müllerjosé_101_9001_lab04.cu
    put "$starter" smithjo_LATE_102_9002_Lab04-1.cu
    printf '\xef\xbb\xbf1. Three <b>percent</b>\r\n' >"$in/smithjo_LATE_102_9003_answers.md"
    put LICENSE '=cmd|x_103_9004_notes.pdf'
    put "$solution" twice_104_9005_lab04.cu
    put "$(variant 'puts("again");')" twice_104_9006_lab04-2.cu
    put /dev/null blank_106_9008_lab04.cu
    iconv -t utf-16 "$solution" >"$in/wide_107_9009_lab04.cu"
    echo 'Déjà vu' | iconv -f utf-8 -t utf-16 >"$in/wide_107_9010_Answers.txt"
    put LICENSE LATE_anon_a1B2c_9011_notes.pdf
    put "$(variant 'cudaGraph_t graph; cudaGraphCreate(&graph, 0);')" graphs_105_9007_lab04.cu
    put LICENSE __MACOSX/._smithjo_LATE_102_9002_Lab04-1.cu
    run -1 ./grade 4 --class "$(zipped)" --out "$out"
    says '2 of 8 students marked' 'lab04.cu is empty' 'saved as UTF-16' 'twice_104: ambiguous' 'There is no lab04.cu'
    diff - "$out/marks.csv" <<'END'
student,id,score,max_score,status,late,output,clean,pinned,rate,leaks
"'=cmd|x",103,,100,missing,no,,,,,
"anon_a1B2c",,,100,missing,yes,,,,,
"blank",106,,100,missing,no,,,,,
"graphs",105,,100,unsupported,no,,,,,
"müllerjosé",101,100,100,graded,no,10,5,35,45,5
"smithjo",102,20,100,graded,yes,10,5,0,0,5
"twice",104,,100,ambiguous,no,,,,,
"wide",107,,100,refused,no,,,,,
END
    diff - "$out/canvas.csv" <<'END'
Student,ID,SIS User ID,SIS Login ID,Section,lab04
    Points Possible,,,,,100
"müllerjosé",101,,,,100
"smithjo",102,,,,20
END
    grep -x '    1. Three <b>percent</b>' "$out/answers.md"
    grep -x '    Déjà vu' "$out/answers.md"
    cmp "$starter" "$out/sources/smithjo_102/lab04.cu"
    grep -q '<svg' "$out/summary.svg"
    run cat "$out/feedback/smithjo_102.txt"
    says 'lab04.cu:34: 16.0 MiB' "./grade lab04 --seed $(cut -d ' ' -f 5 "$out/class.conf")" 'Marked with CUDA'
}

@test "a Moodle download inside a folder, with a student's own zips, spare copies and other names" {
    local zoe="all/Zoë O'Neil_71_assignsubmission_file_"
    put "$solution" "$zoe/work/LAB04 (1).CU"
    put LICENSE "$zoe/work/lab04.cu~"
    sed 's/$/\r/' "$starter" >"$in/$zoe/lab04.cu"
    put LICENSE roster.csv
    put "$starter" "all/Li Wei_72_assignsubmission_file/labs/my try.cu"
    (cd "$in/all/Li Wei_72_assignsubmission_file" && touch labs/{1..60}.c && zip -qrym labs.zip labs && zip -qm homework.zip labs.zip)
    run -0 ./grade 4 --class "$(zipped)" --out "$out"
    diff - "$out/moodle.csv" <<'END'
Identifier,Full name,Grade,Maximum Grade,Last modified (grade)
Participant 72,"Li Wei",20,100,-
Participant 71,"Zoë O'Neil",100,100,-
END
}

@test "Moodle's groups get no file to import, and answers in Latin-1 say why they look odd" {
    mkdir -p "$in/Lab group 2_5_assignsubmission_file"
    printf 'caf\xe9\n' >"$in/Lab group 2_5_assignsubmission_file/answers.md"
    run -1 ./grade 4 --class "$in" --out "$out"
    says 'Lab_group_2_5 looks like a group'
    [ ! -e "$out/moodle.csv" ]
    grep 'not saved as UTF-8' "$out/answers.md"
}

@test "repositories: only the lab's file is used, links are not followed, and nothing unchanged is marked twice" {
    put "$starter" ann/labs/04-pinned-memory/lab04.cu
    put LICENSE ann/labs/02-saxpy/answers.md
    echo Pinned >"$in/ann/answers.md"
    put "$solution" ann/solutions/04-pinned-memory/lab04.cu
    echo '#error not this one' >"$in/ann/labs/04-pinned-memory/lab04.h"
    mkdir "$in/bob" && ln -s "$PWD/$solution" "$in/bob/lab04.cu"
    run -1 ./grade 4 --class "$in" --out "$out"
    grep -F '"ann",,20,100,graded' "$out/marks.csv"
    grep -F '"bob",,,100,refused' "$out/marks.csv"
    grep -x '    Pinned' "$out/answers.md"
    run -1 grep MIT "$out/answers.md"
    echo 'Well done.' >>"$out/answers.md"
    rm "$in/bob/lab04.cu" && put "$solution" bob/lab04.cu
    run -0 ./grade 4 --class "$in" --out "$out"
    says '2 students, 1 to mark' 'You had edited answers.md'
    grep -q 'Well done' "$out"/answers.md.edited-*
    # Another section, sent to the same folder.
    rm -r "$in/ann" && put "$starter" bob/lab04_final.cu && put LICENSE cy.tar.gz
    run -1 ./grade 4 --class "$in" --out "$out"
    says '2 students, 0 to mark' 'cy: missing' 'Its marks are kept'
    grep -F '"ann",,20,100,graded' "$out"/earlier-*/marks.csv
    [[ ! -e $out/feedback/ann.txt && ! -e $out/sources/ann ]]
}

@test "a run that is killed picks up where it was" {
    for name in a b work; do put "$starter" "$name/lab04.cu"; done
    ./grade 4 --class "$in" --out "$out" --jobs 1 &
    for _ in {1..1200}; do [[ -e $out/results/a ]] && break || sleep 0.1; done
    kill -KILL $! && wait $! || true
    sleep 1
    run -0 ./grade 4 --class "$in" --out "$out"
    says '3 students, 2 to mark' '3 of 3 students marked'
}

@test "archives that escape or are too large, and unsafe output folders, are refused" {
    put "$starter" ann/lab04.cu
    (cd "$in/ann" && zip -q ../../../escape.zip ../ann/lab04.cu)
    run -2 ./grade 4 --class "$BATS_TEST_TMPDIR/escape.zip" --out "$out"
    says 'leads outside its folder'
    run -2 ./grade 4 --class "$in" --out "$in/marks"
    says 'separate folders'
    run -2 ./grade 4 --class "$in/ann" --out "$BATS_TEST_TMPDIR"
    says 'separate folders'
    run -2 ./grade 4 --class "$BATS_TEST_TMPDIR/escape.zip" --out "$in"
    says 'holds other files'
    truncate -s 100M "$in/ann/lab04.cu" && (cd "$in/ann" && zip -qm lab.zip lab04.cu)
    run -1 ./grade 4 --class "$in" --out "$out"
    says 'ann: refused' 'the limits are 1000 files and 64.0 MiB'
}

@test "Slurm marks the shares of a job array, with the site's own options" {
    command -v slurmctld >/dev/null && ((EUID == 0)) || skip "this needs Slurm's daemons, and root"
    put "$solution" a/lab04.cu && put "$starter" b/lab04.cu
    run -0 tests/tools/with-slurm ./grade 4 --class "$in" --out "$out" --slurm --jobs 2 -- --partition=marking
    says 'as 2 tasks' '2 of 2 students marked' 'Mean 60.0'
    [[ -e $out/results/slurm-1.log ]]
}
