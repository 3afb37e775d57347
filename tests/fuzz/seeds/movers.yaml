steps: 3
bodies:
  ground: {type: static, shape: plane}
  car: {shape: {type: box, size: [4, 1.5, 0.5]}, mass: 1200, position: [0, 0, 0.6]}
  die: {shape: {type: box, size: 0.1}, scatter: {count: 2, min: [5, 0, 0.1], max: [6, 1, 1], gap: 0.01}}
vehicles:
  car:
    throttle: 0.5
    wheel: {radius: 0.35, travel: 0.3, stiffness: 30000, damping: 3000}
    wheels:
      front: {position: [1.35, 0, -0.35], steered: true, driven: false}
      left: {position: [-1.35, 0.8, -0.35]}
      right: {position: [-1.35, -0.8, -0.35]}
    engine: {curve: [[900 rpm, 160], [6000 rpm, 200]]}
    gearbox: {ratios: [3.5, 2.1]}
characters:
  porter: {position: [0, 4, 0.9], waypoints: [[5, 4], [5, 5]], speed: 1.2, loop: yes}
