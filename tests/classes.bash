# What the tests of the class tools share.
# shellcheck disable=SC2034  # the tests use these
starter=labs/04-pinned-memory/lab04.cu
solution=solutions/04-pinned-memory/lab04.cu

# Copies a file into the class's download, under a name.
put() {
    mkdir -p "$(dirname "${in:?}/$2")"
    cp "$1" "$in/$2"
}

zipped() {
    (cd "$in" && zip -qry "$BATS_TEST_TMPDIR/class.zip" .)
    echo "$BATS_TEST_TMPDIR/class.zip"
}

# Prints some columns of a CSV file, by their headings, with | between them.
columns() {
    python3 -c '
import csv, sys
for row in csv.DictReader(open(sys.argv[1], encoding="utf-8", newline="")):
    print("|".join(row[name] for name in sys.argv[2:]))' "$@"
}
