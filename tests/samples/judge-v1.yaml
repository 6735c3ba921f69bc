format: 1
name: support
rubric: correctness
min_score: 0.7
min_certainty: 0.9
cascade:
  - model: local
    calibration: none
  - name: hosted
    combine: median
    panel:
      - {model: openai/gpt-5-nano, samples: 3, settings: {temperature: 1}}
      - {model: openai/house, api_base: "http://127.0.0.1:9/v1", logprobs: true, price: [1, 2], timeout: 30}
      - {scores: stars, scale: 1-5, min_score: 0.5}
