#!/usr/bin/env bats
# Whose mark is whose: rosters, groups and overrides, as platforms and spreadsheets write them. Most submissions here are
# empty and get their marks from overrides.csv, so that nothing has to be compiled.
# shellcheck disable=SC2154  # classes.bash sets starter
load helpers
load classes

setup() {
    in=$BATS_TEST_TMPDIR/in out=$BATS_TEST_TMPDIR/out roster=$BATS_TEST_TMPDIR/roster.csv
    mkdir -p "$in" "$out"
}

canvas_export() {
    cat <<'END'
Student,ID,SIS User ID,SIS Login ID,Section,Lab 4 quiz (70),Lab 4: Pinned memory (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Smith, John",4711,s1,jsmith,A,4.00,,80
"Núñez, Zoë",2,s2,zn,A,3.00,,60
"=Lee, Ann",33,s3,alee,B,,,
END
}

@test "a Canvas name that could hold two ids is never guessed" {
    put /dev/null smithjohn_2_4711_900_lab04.cu
    put /dev/null nunezzoe_2_901_20231234_lab04.cu
    printf 'id,score\nsmithjohn_2,80\nnunezzoe_2,50\n' >"$out/overrides.csv"
    run -1 ./grade 4 --class "$in" --out "$out"
    says 'either of two ids'
    [ ! -e "$out/canvas.csv" ]

    canvas_export >"$roster"
    printf 'id,score\n4711,80\n2,55\n' >"$out/overrides.csv"
    run -0 ./grade 4 --class "$in" --out "$out" --roster "$roster"
    says 'These sent nothing' '=Lee, Ann (33)'
    grep -F "\"'=Lee, Ann\",33,,100,missing" "$out/marks.csv"
    diff - "$out/canvas.csv" <<'END'
"Student","ID","SIS User ID","SIS Login ID","Section","Lab 4: Pinned memory (71)"
    Points Possible,,,,,10
"Smith, John",4711,"s1","jsmith","A",8
"Núñez, Zoë",2,"s2","zn","A",5.5
END
}

@test "a student's other file settles the id, and a stranger's mark reaches no import file" {
    put /dev/null smithjohn_2_4711_900_lab04.cu
    put LICENSE smithjohn_2_4711_901_answers.md
    put "$starter" dropped_99_902_lab04.cu
    printf 'id,score\n4711,80\n' >"$out/overrides.csv"
    run -0 ./grade 4 --class "$in" --out "$out"
    grep -x '"smithjohn_2",4711,,,,80' "$out/canvas.csv"

    canvas_export >"$roster"
    run -1 ./grade 4 --class "$in" --out "$out" --roster "$roster"
    says 'match nobody on the roster' dropped_99
    grep -F '"dropped",99,20' "$out/marks.csv"
    run -1 grep -e 99 -e dropped "$out/canvas.csv"
}

@test "a German worksheet with groups: every member gets the group's mark, and the person with its id does not" {
    put "$starter" 'Red Pandas_12_assignsubmission_file/lab04.cu'
    put /dev/null 'Team 1A_13_assignsubmission_file/lab04.cu'
    printf '\xef\xbb\xbf' >"$roster"
    cat >>"$roster" <<'END'
ID,"Vollständiger Name",E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"Bewertung kann geändert werden","Zuletzt geändert (Bewertung)","Feedback als Kommentar"
Teilnehmer/in11,"Jörg Pair",jp@example.org,Abgegeben,"Red Pandas",,"12,50",Ja,-,"- gut"
Teilnehmer/in12,"Eva Blau",eb@example.org,"Keine Abgabe",Blau,,"12,50",Ja,-,
Teilnehmer/in13,"Ida Rot",ir@example.org,Abgegeben,"Red Pandas","3,00","12,50",Ja,-,
Teilnehmer/in14,"Max Eins",me@example.org,Abgegeben,"Team 1/A",,"12,50",Ja,-,
END
    printf 'id;score;reason\nTeam 1/A;50;by hand\n' >"$out/overrides.csv"
    run -0 ./grade 4 --class "$in" --out "$out" --roster "$roster"
    diff - <(columns "$out/moodle.csv" ID Bewertung 'Zuletzt geändert (Bewertung)' 'Feedback als Kommentar') <<'END'
Teilnehmer/in11|2,5|-|- gut
Teilnehmer/in12||-|
Teilnehmer/in13|2,5|-|
Teilnehmer/in14|6,25|-|
END

    # With no worksheet there is no import file, and the earlier one is not left to look current.
    rm "$out/overrides.csv"
    run -1 ./grade 4 --class "$in" --out "$out"
    says 'The earlier moodle.csv has old marks'
    [[ ! -e $out/moodle.csv ]] && grep -q Teilnehmer "$out"/earlier-*/moodle.csv
}

@test "a student called Pair is a student, and another assignment's worksheet is refused" {
    put /dev/null 'Jo Pair_71_assignsubmission_file/lab04.cu'
    printf 'Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\nParticipant 71,Jo Pair,Submitted,,100.00,-\n' >"$roster"
    echo 'Participant 71,90' >"$out/overrides.csv"
    run -0 ./grade 4 --class "$in" --out "$out" --roster "$roster"
    [ "$(columns "$out/moodle.csv" Identifier Grade)" = 'Participant 71|90' ]

    sed -i 's/Jo Pair/Al Other/' "$roster"
    run -2 ./grade 4 --class "$in" --out "$out" --roster "$roster"
    says 'this very assignment'
}

@test "a plain list gives one result however a spreadsheet saved it" {
    for name in lab04-alee lab04-0471 lab04-Blue 'lab04-Zoë Núñez'; do put /dev/null "$name/lab04.cu"; done
    local expected='Ann Lee|17|1 Bo Kim|471|2 Zoe Nunez|19|3 Cy|20|4 Di|21|4 Ed|22|' text
    local clean='id,name,email,group\n17,Ann Lee,alee@example.org,\n471,Bo Kim,,\n19,Zoe Nunez,,\n20,Cy,,Blue\n21,Di,,Blue\n22,Ed,,\n'
    printf 'id,score\n17,1\n471,2\n19,3\nblue,4\n' >"$out/overrides.csv"

    for text in "$clean" "\xef\xbb\xbf${clean//\\n/\\r\\n}" "${clean//,/;}" "${clean//,/\\t}" "${clean//,/ , }" \
        "CS 101, autumn\n\n${clean/id,name,email,group/Student ID,FULL NAME,E-mail,Team},,,\n" "sep=;\n${clean//,/;}" \
        "${clean/17,/17.0,}"; do
        printf '%b' "$text" >"$roster"
        run -0 ./grade 4 --class "$in" --out "$out" --roster "$roster"
        [ "$(columns "$out/marks.csv" student id score | xargs)" = "$expected" ]
    done
}

@test "a roster that cannot be read says why" {
    put /dev/null ann/lab04.cu
    refused() {
        printf '%b' "$1" >"$roster"
        run -2 ./grade 4 --class "$in" --out "$out" --roster "$roster"
        says "$2"
    }
    refused 'id,name\n1,Jos\xe9\n' 'not saved as UTF-8'
    refused 'PK\x03\x04' "a spreadsheet's own file"
    refused 'id,name\n1,Ann\n1,Bob\n' 'line 3: the id 1 is also on line 2'
    refused 'id,name\n1.23457E+11,Ann\n' 'has rounded the id'
    refused 'id,name\n1,"Ann\n' 'never closes'
    refused 'Section,ID,Student,SIS User ID\nA,1,Ann,s1\n' 'is from Canvas, but does not start with'
    refused 'Identifier,Full name,Maximum Grade,Grade\nParticipant 1,Ann,100,\n' 'is from Moodle, but needs'
    refused 'id,name\n' 'lists no students'
}

@test "overrides give one result however they were typed, or name the line" {
    put /dev/null ann_101_1_lab04.cu
    for text in 'id,score,reason\n101,87.5,"appeal, upheld"\n' '\xef\xbb\xbfID;Score;Reason\r\n;;\r\n0101;87,5;appeal, upheld\r\n' \
        'Appeals\n\nreason,score,id\n"appeal, upheld",8.75E+01,101.0\n' '101,87.5,appeal, upheld\n' 'id\tscore\treason\nAnn\t87,5\tappeal, upheld'; do
        printf '%b' "$text" >"$out/overrides.csv"
        run -0 ./grade 4 --class "$in" --out "$out"
        [ "$(columns "$out/marks.csv" score status reason)" = '87.5|overridden|appeal, upheld' ]
        cmp "$out/overrides.csv" <(printf '%b' "$text")
    done

    refused() {
        printf 'id,score,reason\n%b\n' "$1" >"$out/overrides.csv"
        run -2 ./grade 4 --class "$in" --out "$out"
        says "$2"
    }
    refused '102,50,typo' 'line 2: nobody in this class is "102"'
    refused '101,150,' 'not a number of points from 0 to 100'
    refused '101,87,5,appeal' 'too many cells'
    refused '101,50,\n101,60,' 'line 3: line 2 gives ann something else'
    mv "$out/overrides.csv" "$out/overrides.xlsx"
    run -2 ./grade 4 --class "$in" --out "$out"
    says 'overrides.xlsx is not read'
}
