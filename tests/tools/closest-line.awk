# For run-page, whose first comment gives the rules. Reads a command's output from line `first` on (counting from 0),
# and looks at the lines that have the same words as $WANTED. Prints the index of the closest one and a penalty,
# which is 0 if all its numbers are close enough. Prints nothing if there is no such line.

# Removes what differs from run to run, and the lengths of gaps and of a timeline's bars.
function mask(text) {
    gsub(/0x[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]+/, "ADDRESS", text)
    gsub(/scratch-[A-Za-z0-9]+|tmp\.[A-Za-z0-9]+|tmpxft_[0-9a-f_]+/, "TEMPORARY", text)
    sub(/^#[0-9]+ /, "FRAME ", text)
    if (text ~ /measured/) gsub(/[0-9.]+ (us|ms|s)/, "TIME", text)
    if (ENVIRON["COMMAND"] ~ /gprof/) gsub(/[0-9]+\.[0-9]+/, "TIME", text)
    gsub(/>+/, ">", text)
    gsub(/<+/, "<", text)
    gsub(/#+/, "#", text)
    return text
}

# Fills values[] and slack[] for each number of a line, and returns the line without its numbers.
function parse(text, values, slack,    words, count, before, number, is_table, is_compiled) {
    text = mask(text)
    is_table = text ~ /  [0-9.]+%?  .*  [0-9.]+%?$/
    is_compiled = text ~ /registers and|stack|spill|instructions  /

    while (match(text, /[0-9]+(\.[0-9]+)?/)) {
        before = substr(text, 1, RSTART - 1)
        number = substr(text, RSTART, RLENGTH) + 0
        text = substr(text, RSTART + RLENGTH)
        words = words before "0"
        count++

        slack[count] = 0
        if (match(text, /^ (us|ms|s)($|[^a-z])/)) {
            if (text ~ /^ ms/) number *= 1e3
            if (text ~ /^ s/) number *= 1e6
            sub(/^ [um]?s/, " s", text)
            slack[count] = MODELLED * number
        } else if (text ~ /^%/) {
            slack[count] = MODELLED * number
            if (slack[count] < 1) slack[count] = 1
        } else if (text ~ /^ (GB\/s|GFLOP\/s|flops)/ || (is_table && before ~ /  $/)) {
            slack[count] = MODELLED * number
        } else if (is_compiled) {
            slack[count] = COMPILED * number
        }
        if (text ~ /^\/[0-9]/ || before == "/") slack[count] = 0 # a score
        values[count] = number
    }
    values[0] = count

    words = words text
    gsub(/[ \t]+/, " ", words)
    gsub(/^ | $/, "", words)
    return words
}

BEGIN {
    MODELLED = 0.05
    COMPILED = 0.15
    wanted_words = parse(ENVIRON["WANTED"], wanted, allowed)
}

# A wrong count or label weighs more than any number of wrong figures: it more likely means another line.
NR > first && parse($0, printed, unused) == wanted_words {
    differences = 0
    for (i = 1; i <= wanted[0]; i++) {
        if (printed[i] <= wanted[i] + allowed[i] && printed[i] >= wanted[i] - allowed[i]) continue
        differences += 1
        if (allowed[i] == 0) differences += 100
    }
    if (!closest || differences < fewest) {
        closest = NR
        fewest = differences
    }
}

END {
    if (closest) print closest - 1, fewest
}
