#import "theme.typ": *

// Modelled times come from runs on the simulator, so they follow the model when it changes.
#let starter = profile("lab05")
#let copy-in-ms = number-in(starter, "copies to the device +\d+ +([\d.]+) ms")
#let kernel-ms = number-in(starter, "# kernels +\d+ +([\d.]+) us") / 1000
#let copy-out-ms = number-in(starter, "copies to the host +\d+ +([\d.]+) ms")
#let ms(time) = [#calc.round(time, digits: 2) ms]

// One piece of work on its way in, through the kernel and out again, in the units of the sketches.
#let trip(start, size: 1) = ((start, 4 * size, host), (start + 4 * size, size, kernel), (start + 5 * size, 4 * size, purple))
#let steps = key((host, [copy in]), (kernel, [kernel]), (purple, [copy out]))

// The rows of a profile's timeline, drawn large.
#let redrawn(printed, ..options) = timeline(
  ..printed.matches(regex("(?m)^  (default stream|stream \d+) +\|(.*)\|$")).map(row => (
    row.captures.first(),
    ..row.captures.last().matches(regex(">+|#+|<+")).map(run => (
      run.start, run.end - run.start, (">": host, "#": kernel, "<": purple).at(run.text.first()),
    )),
  )),
  axis: [#calc.round(number-in(printed, "(?m)^ +0 +([\d.]+) us")) µs in all, modelled for a T4],
  ..options,
)

#show: deck.with(
  label: "Lab 05",
  title: [Streams],
  subtitle: [Keep every engine busy, and the CPU too],
  notes: [
    Last time pinning made each copy as fast as the link allows. Today nothing gets faster, and yet the program takes
    little more than half as long, because its steps stop taking turns.

    By the end, students can say which calls wait, draw the timeline of a program with streams, and find what spoils an
    overlap. Allow 45 minutes. The lab takes about two hours.
  ],
)

#slide([After pinning, the steps still take turns], notes: [
  This is the answer to lab 04, and the starter of lab 05, drawn to scale. Both copies now run at the link's rate, so
  neither can be made shorter.

  Ask the class to look at the white space instead of the bars. At every moment two of the three rows are empty.
])[
  #timeline(
    ([copy in], (0, copy-in-ms, host, ms(copy-in-ms))),
    ([kernel], (copy-in-ms, kernel-ms, kernel, ms(kernel-ms))),
    ([copy out], (copy-in-ms + kernel-ms, copy-out-ms, purple, ms(copy-out-ms))),
    axis: [#ms(copy-in-ms + kernel-ms + copy-out-ms) in all, modelled for a T4],
    names: 110,
  )
  #takeaway[Two rows out of three are always idle.]
]

#slide([A card is several machines], notes: [
  The three rows are separate hardware. One engine copies in, another copies out, and the SMs run kernels. PCI Express
  has separate wires for each direction. The CPU is a fourth worker, which so far has only waited.

  Some cards have one engine for both directions: `asyncEngineCount`, in the device's properties, is then 1. Homework
  question 2 asks what is left to gain there.
])[
  #let ram = node(20, 140, 150, 150, [pinned \ memory], colour: grey)
  #let dram = node(690, 140, 170, 150, [device \ memory])
  #let sms = node(690, 30, 170, 64, [SMs], colour: kernel)
  #let cpu = node(20, 46, 150, 52, [CPU], colour: grey)
  #let way-in = node(400, 140, 210, 60, [copy engine, in], colour: host)
  #let way-out = node(400, 230, 210, 60, [copy engine, out], colour: purple)
  #canvas(
    880, 310,
    frame(0, 0, 190, 310, [Host], colour: host), frame(380, 0, 500, 310, [Card], colour: device),
    ram, dram, sms, cpu, way-in, way-out,
    arrow(cpu, ram, heads: 2), arrow(sms, dram, heads: 2, thickness: 4),
    arrow((172, 170), way-in.left, thickness: 4), arrow(way-in.right, (688, 170), thickness: 4),
    arrow((688, 260), way-out.right, thickness: 4), arrow(way-out.left, (172, 260), thickness: 4),
    words(285, 215, [PCI Express]),
  )
  #takeaway[All of them can work at once, given independent work.]
]

#slide([A stream is a queue of work], notes: [
  CUDA cannot tell which of your calls are independent, so you say so. A call puts a job at the back of a queue, and the
  card takes jobs from the front. Within one queue, a job starts only when the one before has finished.

  Between queues there is no order at all. Stress that this is permission to overlap, and no promise: here both streams
  begin with a copy in, and there is one engine for that.
])[
  #let queue(y, name) = (
    frame(170, y, 520, 116, name),
    node(190, y + 42, 150, 58, [copy out], colour: purple),
    node(355, y + 42, 150, 58, [kernel], colour: kernel),
    node(520, y + 42, 150, 58, [copy in], colour: host),
    arrow((112, y + 70), (168, y + 70)), arrow((692, y + 70), (768, y + 70)),
  )
  #canvas(
    880, 260,
    node(0, 30, 110, 220, [your \ calls], colour: grey), queue(0, [Stream 1]), queue(140, [Stream 2]),
    node(770, 30, 110, 220, [the \ card]),
  )
  #takeaway[In one stream, in order. Between streams, no order.]
]

#slide([Three photos, each in a stream of its own], notes: [
  A simpler problem than the lab's: three photos to brighten, which have nothing to do with each other. Each stream was
  made beforehand with `cudaStreamCreate`, and the photos are in pinned memory.

  Two things are new. The copies are `cudaMemcpyAsync`, with the stream last. The launch has the stream as its fourth
  value; the 0 before it is dynamic shared memory. No line in the loop waits, so the last line must.
])[
  #code("slides/examples/05-photos.cu", from: "static void brighten_all", to: regex("^\}"), mark: ("Async", "<<<"), size: 20)
]

#slide([The photos pass through an assembly line], notes: [
  This is that program's profile, drawn large, and then as `simgpu profile` prints it. Put a finger on the middle, and
  read downwards: photo 1 is on its way out while photo 2 is on its way in.

  Now follow the copies in. They never overlap each other, since they share an engine, and that is what makes the
  staircase. That is the shape to look for in the lab. On a real card, Nsight Systems draws the same rows.
])[
  #redrawn(profile("05-photos"), names: 110, row-height: 42, gap: 14)
  #steps
  #terminal(profile("05-photos"), from: "stream 1", to: 3, size: 15)
]

#slide([The CPU is free until it asks to wait], notes: [
  Queuing a job takes the CPU a few microseconds, so it has issued everything while the first copy is still running.
  Whatever it does next is hidden behind the card's work.

  That freedom has a price. Until the wait returns, the pinned buffers belong to the card. Read a result early and you
  get the old values; change an input early and the card may copy either.
])[
  #timeline(
    ([CPU], (0, 2, grey, [queue]), (2, 8, sky, [other work]), (10, 7.3, grey, [wait])),
    ([stream 1], ..trip(0.3)), ([stream 2], ..trip(4.3)), ([stream 3], ..trip(8.3)),
    axis: [time (a sketch)], names: 110, row-height: 44, gap: 16,
  )
  #steps
  #takeaway[Leave the buffers alone until you have waited.]
]

#slide([Know which calls wait], notes: [
  Go down the last column. A launch has never waited: until now the `cudaMemcpy` after it did the waiting for us, and
  that is the call that we are giving up.

  Dwell on the marked row. With memory from `malloc` the driver has to stage the copy, as in lab 04, and `Async` is
  quietly lost. There is no error, and the result is right. Only the timeline shows it.
])[
  #table(
    columns: 2,
    inset: (x: 16pt, y: 15pt),
    [Call], [The CPU],
    [a launch], [goes on],
    [`cudaMemcpyAsync`, pinned memory], [goes on],
    [`cudaMemcpyAsync`, pageable memory], text(fill: wrong)[*may wait for the copy*],
    `cudaMemcpy`, [waits for the copy],
    `cudaStreamSynchronize`, [waits for one stream],
    `cudaDeviceSynchronize`, [waits for every stream],
  )
]

#question([The launch names no stream. What happens?], answer: [
  C. The kernel goes into the default stream, which waits for all earlier work in these streams, and holds up all later
  work. So the result is right, and no kernel overlaps anything.
], notes: [
  Take a vote. Many choose B, reasoning that the kernel is no longer ordered after its copy. That is good thinking, and
  it would be true of any other stream, or of streams made with `cudaStreamNonBlocking`.
])[
  #code("slides/examples/05-no-stream.cu", from: "cudaStream_t stream =", to: "DeviceToHost", mark: "<<<", size: 20)
  #choices[a launch error][wrong pixels][right, but slower]
]

#slide([The default stream is a wall across the others], notes: [
  Here is that program's timeline. Read down from each kernel in the top row: every other row is empty. The copies still
  overlap each other, between the walls.

  Any call that names no stream does this, `cudaMemcpy` included. A wall is useful for something that all streams need
  first, and harmful anywhere in the middle.
])[
  #redrawn(profile("05-no-stream"), row-height: 44, gap: 16)
  #steps
  #takeaway[It waits for the other streams, and they wait for it.]
]

#slide([Two streams on the same bytes are a race], notes: [
  Now the mistake that answer B feared. The copy is in stream `a`, and the kernel that needs it is in `b`. The order of
  the lines in the source means nothing.

  On a real card this often gives the right answer, since a small copy is soon over. The simulator reports it every
  time, with both lines. The cures are to use one stream, or to record an event in `a` and make `b` wait for it.
])[
  #code("slides/examples/05-no-order.cu", from: "cudaMemcpyAsync", to: "cudaDeviceSynchronize", size: 18)
  #terminal(output("05-no-order"), to: 1, size: 18)
]

#question([The stencil has one array of four million floats. Into how many chunks should we cut it?], answer: [
  B. Only the first copy in and the last copy out run alone, so with a handful of chunks little is left to gain. Every
  chunk costs three calls of some microseconds each, and with thousands the card waits for the CPU to issue them.
], notes: [
  One array becomes independent work if we cut it up. Let pairs look at the sketch: what does each doubling save? Then
  ask what it leaves out. Homework question 1 turns this into a formula, so do not derive it here.
])[
  #let halves = (0, 2).map(start => trip(start, size: 0.5))
  #timeline(
    ([whole], ..trip(0)), ([first half], ..halves.first()), ([second half], ..halves.last()),
    axis: [time (a sketch)], names: 130, row-height: 44, gap: 16,
  )
  #choices[2][about 10][about 1,000][a million]
]

#slide([A stencil's chunk reads more than it writes], notes: [
  This is what the photos did not have. The picture has a radius of 2; the lab's is 15. The first output of the chunk
  needs two inputs to its left, and the last needs two to its right. Those extra inputs are the _halos_, as in lab 03.

  Ask whose inputs the halos are. They lie in the neighbours' chunks, which are in other streams. Remind the class of
  the race two slides back, and leave the rest to the lab.
])[
  #canvas(
    880, 290,
    words(0, 80, [in], anchor: left), words(0, 215, [out], anchor: left),
    at(60, 55, cells(20, colour: i => if 6 <= i and i < 14 { host } else if 4 <= i and i < 16 { sky }, height: 50)),
    at(60, 190, cells(20, colour: i => if 6 <= i and i < 14 { purple }, height: 50)),
    brace(220, 300, 48, [halo], flip: true), brace(620, 700, 48, [halo], flip: true), brace(300, 620, 247, [one chunk]),
    (320, 600).map(x => range(-2, 3).map(j => arrow((x + 40 * j, 107), (x + 5 * j, 187), thickness: 1.5))),
  )
  #takeaway[Neighbouring chunks need some of the same inputs.]
]

#slide([The stencil, before and after], notes: [
  Read the key first. The top is where the lab starts, and the bottom is where it ends, on the same scale. No bar has
  got faster: lay the pieces end to end and they are as long as before.

  The kernel is only a tenth of the time, so hiding it gains little. Most of the gain is from copying both ways at once.
  The copies in now run without a break, and nothing can beat that.
])[
  #plot("stream-timelines")
]

#slide([Real cards show about the same speed-up], notes: [
  These were measured by other people, on their own programs. Each bar is the time with one stream divided by the time
  with several. On the T4 that is 3.03 ms against 1.82 ms.

  Ask why none reaches 3, with three engines. That would need three steps of equal length. The longest step sets the
  pace, and in our stencil two copies share nearly all the time, so the limit is about 2.
], credit: [Measured by others. T4: github.com/SuchetBhalla/cuda_playground. RTX cards: Richard Ansorge, github.com/RichardAns/CUDA-Programs.])[
  #let row(name, before-ms, after-ms) = (name, before-ms / after-ms, [#calc.round(before-ms / after-ms, digits: 1) times])
  #bars(
    ([one stream], 1, [1], grey),
    row([T4, 4 streams], 3.027, 1.824),
    row([RTX 2070, 8 streams], 215.031, 120.456),
    row([RTX 3080, 8 streams], 178.953, 107.898),
    row-height: 52, names: 250, values: 120,
  )
  #takeaway[The longest step sets the pace.]
]

#slide([Your turn: lab 05], notes: [
  Insist on the handout's order: get the chunks right with plain `cudaMemcpy`, and only then add streams. A wrong index
  and a missing wait look alike, and are hard to find together.

  If a timeline has no staircase, look for a wait inside the loop, a call that names no stream, or pageable memory. The
  grader names the line of each. Next time we go inside the kernel.
])[
  #commands("make lab05 && build/simgpu profile build/lab05", "./grade lab05", size: 20)
  #points("labs/05-streams/README.md", size: 19)
]
