#import "theme.typ": *

// A grid of blocks of four threads, over a line of elements.
#let block-colour(i) = (blue, sky).at(calc.rem(calc.quo(i, 4), 2))
#let line-of-threads(elements, colour: i => kernel) = canvas(
  880, 250,
  words(0, 32, `blockIdx.x`, anchor: left, size: 26),
  at(160, 0, cells(range(3), colour: b => block-colour(4 * b), width: 240, height: 64, size: 28)),
  words(0, 104, `threadIdx.x`, anchor: left, size: 26),
  at(160, 72, cells(range(12).map(i => calc.rem(i, 4)), colour: block-colour, width: 60, height: 64, size: 28)),
  range(12).map(i => arrow((190 + 60 * i, 142), (190 + 60 * i, 180), colour: faint)),
  words(0, 218, [element], anchor: left, size: 26),
  at(160, 186, cells(elements, colour: colour, width: 60, height: 64, size: 28)),
)

#show: deck.with(
  label: "Lab 01",
  title: [Hello, threads],
  subtitle: [One function, run by many threads at once],
  notes: [
    Today's kernels only print. With no data to move, students can meet launches, indices and errors while every thread
    can still say what it is doing.

    By the end they can launch a grid, give each thread its own element, and find out when something has failed. The
    class works out the two formulas itself, so they are in these notes and not on the slides. Allow 45 minutes. The lab
    takes about an hour and a half.
  ],
)

#slide([A kernel is the body of a loop], notes: [
  In C, one thread takes the steps of a loop in turn. If no step needs another, the order does not matter, and they
  could all happen at once.

  In CUDA you write only the body, and call it a _kernel_. Then you ask for as many threads as there were steps. The
  loop variable is gone, so each thread must find out which step is its own. Most of today is about that.
])[
  #timeline(
    ([C: one thread], ..range(4).map(i => (i, 1, host, [step #i]))),
    ..range(4).map(i => ([#if i == 0 [CUDA:] thread #i], (0, 1, kernel, [step #i]))),
    axis: [time (a sketch)],
    names: 190,
    row-height: 44,
    gap: 12,
  )
  #takeaway[The launch takes the place of the loop.]
]

#slide([Four threads run the same function], notes: [
  This is a whole program. `__global__` says that the function runs on the _device_, the GPU, and is started from the
  _host_, the CPU. A kernel returns nothing.

  The angle brackets start four threads. Each has its own `t`, taken from the built-in `threadIdx.x`. The last line
  waits for them; we come back to it. The file ends in `.cu`, and `nvcc` compiles both halves.
])[
  #side-by-side(
    widths: (5fr, 2fr),
    code("slides/examples/01-squares.cu", "squares", "main", mark: ("__global__", "<<<"), size: 21),
    terminal(output("01-squares"), caption: [What it prints]),
  )
]

#slide([A launch says how many blocks, and how large], notes: [
  Threads come in equal _blocks_, and the blocks make up the _grid_. The first number counts blocks, and the second
  counts the threads in each. This launch has twelve threads, and all get the same arguments.

  Why two levels? The threads of a block run on one processor of the GPU, an SM, and can work together. So a block is
  limited to 1,024 threads. A grid may have two thousand million blocks.
])[
  #canvas(
    880, 350,
    words(440, 24, raw("kernel<<<3, 4>>>(arguments)"), size: 46),
    arrow((290, 104), (346, 46)), words(280, 114, [blocks in the grid], anchor: right, size: 26),
    arrow((470, 104), (422, 46)), words(480, 114, [threads in each block], anchor: left, size: 26),
    frame(0, 166, 880, 184, [grid]),
    for b in range(3) {
      let x = 20 + b * 286
      (frame(x, 206, 268, 124, [block #b], colour: device),
        at(x + 14, 250, cells(range(4), colour: kernel, width: 60, size: 28)))
    },
  )
]

#question([In what order do the three words appear?], answer: [
  B: #output("01-order").split("\n").join(", "). The launch only puts the kernel in a queue, and the host goes straight
  on. The kernel's text reaches the host when the host waits for it.
], notes: [
  Take a vote. Anyone who reads the launch as a function call will choose A. Then ask what happens if the
  `cudaDeviceSynchronize` is deleted: the program may end without ever printing "kernel".
])[
  #side-by-side(widths: (5fr, 3fr), code("slides/examples/01-order.cu", "speak", "main", size: 19))[
    *A* #h(6pt) kernel, host, done

    *B* #h(6pt) host, kernel, done

    *C* #h(6pt) host, done, kernel
  ]
]

#slide([A launch only puts the kernel in a queue], notes: [
  The host and the device are two processors, each with its own row. The launch returns in microseconds, whether the
  kernel will take a millisecond or a minute. Meanwhile the host is free to do other things.

  `cudaDeviceSynchronize` makes the host wait until the device has finished all that was queued. It also brings back
  what kernels have printed. Ending the program does not.
])[
  #timeline(
    ([host], (0, 1.3, host, [launch]), (1.3, 2, host, [prints "host"]),
      (3.3, 4.7, grey, [waits in `cudaDeviceSynchronize`]), (8, 2, host, [prints "done"])),
    ([device], (1.6, 6.4, kernel, [the kernel runs])),
    axis: [time (a sketch)],
    names: 90,
    row-height: 80,
  )
  #takeaway[The host waits only when you tell it to.]
]

#slide([Four built-in variables tell threads apart], notes: [
  Every kernel can read these four without declaring them. The two that end in `Idx` say where this thread is. The two
  that end in `Dim` give the sizes from the launch, and are the same for all threads.

  Point at other threads, and have the room call out both indices. Stress that `threadIdx.x` starts again at 0 in every
  block, so that three threads here have the number 2.
])[
  #canvas(
    880, 370,
    brace(20, 860, 40, [`gridDim.x` is 3 blocks], flip: true, colour: ink),
    for b in range(3) {
      let x = 20 + b * 286
      frame(x, 56, 268, 124, [block #b], colour: device).drawing
      at(x + 14, 100, cells(range(4), colour: t => if (b, t) == (1, 2) { orange } else { kernel }, width: 60, size: 28))
    },
    brace(34, 274, 190, [`blockDim.x` is 4 threads], colour: ink),
    arrow((470, 264), (470, 164), thickness: 3),
    node(320, 264, 300, 100, [`blockIdx.x` is 1 \ `threadIdx.x` is 2], colour: orange, size: 28),
  )
]

#question([Each thread should take one element, in order. What formula gives the bottom row?], answer: [
  `blockIdx.x * blockDim.x + threadIdx.x`: skip the threads of all earlier blocks, and then count on within this one. It
  is called the thread's _global index_.
], notes: [
  Give pairs two minutes, and do not rush: this line starts nearly every kernel in the course. If they are stuck, ask
  how many threads come before block 2. If someone writes a 4, ask what happens when the launch changes.
])[
  #line-of-threads((0, 1, 2, 3, 4, [?], [?], [?], [?], [?], [?], 11))
]

#slide([The last block may have threads to spare], notes: [
  Now there are only ten elements. Blocks are all the same size, so we still launch twelve threads, and two of them have
  no element. If they went ahead, they would touch memory past the end of the array.

  So pass the number of elements to the kernel, and have each thread compare its index with it first. That `if` is
  called a _guard_. It costs next to nothing.
])[
  #line-of-threads(range(10) + ([×], [×]), colour: i => if i < 10 { kernel } else { wrong })
  #takeaway[A thread with no element must do nothing.]
]

#question([There are 1,000 elements, and a block has 256 threads. \ Is `1000 / 256` the right number of blocks?],
  answer: [
  No: it is three, since C rounds down. That leaves 232 elements with no thread, and nothing reports it. We need four.
  Adding 1 wastes a block when the size divides exactly. The usual way to round up is `(n + threads - 1) / threads`.
], notes: [
  When they have seen the problem, ask for an expression that is right for every size. Test each offer on the board with
  1, 1,000 and 1,024 elements.
])[
  #canvas(
    880, 200,
    brace(0, 850, 40, [1,000 elements], flip: true),
    at(0, 50, cells(1, colour: kernel, width: 850, height: 56)),
    node(0, 126, 217.6, 64, [256 threads]),
    words(240, 158, [… how many of these?], anchor: left, size: 26),
  )
]

#slide([Blocks and grids can have two dimensions], notes: [
  For a picture or a matrix, give the launch two `dim3` values in place of two numbers. Each built-in variable then has
  a `.y` beside its `.x`, and the reasoning of the last three slides applies once in each direction.

  Here blocks of 4 by 2 cover a table of 5 rows and 10 columns. There are spare threads on the right and at the bottom,
  so both directions need a guard.

  The usual slip: x runs along a row, so it counts _columns_. `dim3` takes the width first, but we say "rows and
  columns".
])[
  #side-by-side(widths: (5fr, 2fr), canvas(
    600, 370,
    arrow((50, 30), (590, 30), label: [x counts columns]),
    arrow((30, 50), (30, 360), label: [y], flip: true),
    for by in range(3) {
      for bx in range(3) {
        let inside(t) = bx * 4 + calc.rem(t, 4) < 10 and by * 2 + calc.quo(t, 4) < 5
        let (x, y) = (50 + bx * 182, 50 + by * 106)
        at(x, y, box(stroke: 4pt + device, cells(8, columns: 4, width: 43, height: 48,
          colour: t => if inside(t) { kernel })))
      }
    },
  ))[
    A grid of 3 × 3 blocks, each of 4 × 2 threads

    #small[White threads have no element.]
  ]
]

#slide([In memory, a table is one row after another], notes: [
  Memory has only one dimension. C stores the first row, then the second, and so on. So a thread that knows its row and
  column has one more step to make: the element's number.

  Ask for the number of row 2, column 1, and how they got it. Two whole rows come first, and then one more element: 11.
  It is the same reasoning as for the global index, with rows in place of blocks.
])[
  #let row-colour(i) = if i == 11 { orange } else { (sky, kernel, purple).at(calc.quo(i, 5)) }
  #canvas(
    880, 360,
    range(5).map(column => words(322 + 58 * column, 12, [#column], colour: faint)),
    words(280, 12, [column], anchor: right, colour: faint),
    range(3).map(row => words(280, 55 + 50 * row, [row #row], anchor: right, colour: faint)),
    at(293, 30, cells(range(15), columns: 5, colour: row-colour, width: 58, height: 50)),
    arrow((438, 190), (438, 248), thickness: 3),
    at(5, 258, cells(range(15), colour: row-colour, width: 58, height: 50)),
    range(3).map(row => brace(5 + 290 * row, 295 + 290 * row, 316, [row #row])),
  )
]

#slide([Blocks run in no promised order], notes: [
  The device hands a block to any SM that has room. Two runs of one program may differ, so printed lines may come in
  another order each time.

  The simulator shuffles the blocks too, and `simgpu run --schedule 2` gives another order. A program must be right in
  every order, and so the grader accepts the lines in any.
])[
  #let run(name, ..sms) = [
    #align(center, strong(name))
    #timeline(
      ..sms.pos().enumerate().map(((sm, blocks)) => ([SM #sm],
        ..blocks.enumerate().map(((turn, b)) => (turn + sm * 0.1, 1, blue, [block #b])))),
      axis: [time (a sketch)], width: 410, names: 70, row-height: 54, gap: 12,
    )
  ]
  #side-by-side(run([One run], (0, 3), (1, 4), (2, 5)), run([The next], (2, 4), (0, 5), (1, 3)))
  #takeaway[A program must be right in every order.]
]

#slide([An SM runs a block in warps of 32], notes: [
  The hardware cuts each block into _warps_ of 32 threads, and runs an instruction for a whole warp at a time. A warp
  never spans two blocks.

  A block of 80 threads takes three warps, and half of the third is empty. Those places cost as much as full ones. So
  make blocks a multiple of 32; 128 and 256 are the usual choices. The lab's odd sizes are only there to keep the output
  short.
])[
  #canvas(
    880, 260,
    words(496, 14, [a block of 80 threads], size: 26),
    for warp in range(3) {
      words(0, 76 + warp * 74, [warp #warp], anchor: left, size: 26)
      at(112, 48 + warp * 74, cells(32, colour: lane => if warp * 32 + lane < 80 { kernel }, width: 24, height: 56))
    },
  )
  #key((kernel, [a thread]), (none, [an idle place]))
  #takeaway[Choose a multiple of 32.]
]

#slide([CUDA fails without a word], notes: [
  Ask what is wrong: a block may have at most 1,024 threads. The launch is refused and the kernel never runs. Nothing is
  thrown and nothing is printed, and the program says that all went well.

  On a card, that one line is all that you would see. The simulator adds a finding that names the launch, but students
  should not learn to lean on it.
])[
  #code("slides/examples/01-refused.cu", "main", mark: "<<<")
  #terminal(output("01-refused"), from: "All went well", to: 1, caption: [What the program prints])
  #takeaway[You learn of an error only if you ask.]
]

#slide([Check the result of every call], notes: [
  Every CUDA call returns a `cudaError_t`. The kit's macro compares it with `cudaSuccess`. If it differs, the macro
  prints the file, the line, the call and the reason, and stops the program.

  Nearly every CUDA project has a macro like this. Put it round every call from the first day: an unchecked error turns
  up later, at a line that has nothing to do with it.
])[
  #code("common/lab/cuda_check.h", "CUDA_CHECK", "cuda_check", mark: "cudaSuccess", size: 17)
  #takeaway[But a launch has no result to check.]
]

#slide([A launch can fail at two moments], notes: [
  A launch with an impossible shape is _refused_ at once. `cudaGetLastError` reports that, and clears it, so the program
  can go on.

  A kernel that follows a bad pointer _fails as it runs_, when the host has long since moved on. The next call that
  waits for it reports the error. So does every call after that, until the process ends.

  Ask why one check cannot catch both. Task 5 has them write a function that does.
])[
  #let story(y, name, steps) = {
    let nodes = steps.enumerate().map(((i, (body, colour))) => node(i * 308, y + 34, 264, 104, body, colour: colour,
      size: 24))
    (words(0, y + 10, strong(name), anchor: left, size: 26), nodes, nodes.windows(2).map(pair => arrow(..pair)))
  }
  #canvas(
    880, 340,
    story(0, [At once], (([too many threads \ in a block], host), ([the launch \ is refused], wrong),
      ([`cudaGetLastError` \ reports it], sky))),
    story(196, [Later], (([the launch \ is accepted], host), ([the kernel follows \ a bad pointer], wrong),
      ([the next call that \ waits reports it], sky))),
  )
]

#slide([Cards differ, so ask the device], notes: [
  The same program may meet any of these. Do not write a card's figures into it: `cudaGetDeviceProperties` gives the
  number of SMs and their limits, and `cudaMemGetInfo` gives the free memory.

  Each SM holds a thousand threads or two at once. So even the smallest card here needs tens of thousands of threads to
  be full. Students can try another card with `--model a100`.
], credit: [From deviceQuery output published at github.com/router-gao/cuda-demo, github.com/thamada/nvidia-smi and
  github.com/R100001/Programming-Massively-Parallel-Processors.])[
  #bars(
    ..(([RTX 3060], 28), ([T4], 40), ([A100], 108), ([H100 SXM], 132)).map(((card, sms)) => (card, sms, [#sms SMs])),
    names: 160, values: 110, row-height: 54,
  )
  #takeaway[Launch many blocks, and any card can share them out.]
]

#slide([Your turn: lab 01], notes: [
  There are six short tasks, in the order of this lecture. Suggest that students run the program after each, and compare
  its lines with the handout's pictures before they run the grader.

  Watch for a missing wait, a grid that is rounded down, and rows swapped with columns. `./grade lab01 --hint` gives one
  more hint each time. In lab 02 the threads get data to work on.
])[
  #commands("make lab01 && build/lab01", "./grade lab01")
  #points("labs/01-hello-threads/README.md")
]
