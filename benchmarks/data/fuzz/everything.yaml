params:
  n: {type: number, default: 2}
  time: {type: [day, night], default: day}
  hold: {type: duration, default: 4 beats}
templates:
  end:
    params: {line: text}
    sections: [{name: end, for: "{hold}", card: black, title: "{line}"}]
footage: [clips/c0.mp4, {pool: own, path: clips/, labels: log.csv, fit: pad, speed: 0.5}]
music: {path: song.mp3, from: "0:02", to: 20s, loop: true, meter: 3, tempo: 120, offset: 250ms}
output: [{path: a.mp4, size: 640x360, fps: 29.97, quality: high}, "{n}.webm"]
seed: 7
heuristics: {mine: {like: flat, motion: 2}}
syntaxes:
  steps: {"on": size, rows: &rows [ELS LS MS CU ECU, ELS 1 1 1 0 0, LS 1 1 1 1 0, MS 1 1 1 1 1, CU 0 1 1 1 1, [ECU, 0, 0, 1, 1, 1]]}
  again: {"on": size, rows: *rows}
styles: {a: clips/c1.mp4, b: {blend: [{share: 70%, style: a}, {share: 30%, reference: clips/c2.mp4}]}}
follow: [steps, {name: b, weight: 0.5}]
fade: {in: 1s, out: "{hold}"}
sections:
  - &first
    name: one
    for: 2 bars
    from: own
    pace: [2, "{n} beats"]
    heuristic: mine
    require: [{position: first, size: [LS, ELS]}, {tag: {not: x}}]
    prefer: {position: 3, motion: in, weight: 2}
    pin: {position: last, path: clips/c1.mp4, from: 1s, to: 2s}
    include: [{path: clips/c2.mp4, at: 30 frames}, {each_tag: a}]
    ban: {path: clips/c3.mp4, last: 2s}
    transition: {kind: dip, for: 8 frames}
    title: {text: Hi, at: 1s, for: 2s, place: top right, size: 6%, fade: 1s, color: red}
    image: logo.png
    sound: {mode: source, level: -12dB}
    if: {param: time, is: {not: night}, then: {show: [a, b]}, else: {avoid: c}}
  - {<<: *first, name: two}
  - {name: three, until: 18s, segments: [{for: 2 shots, pace: like b}, {say: Hello., captions: words}]}
  - use: {template: end, with: {line: Bye}}
