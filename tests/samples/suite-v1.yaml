# Every key of a suite, in its short and long forms. The functions are from the standard library.
format: 1
name: sample
agent: string:capwords
logger: sample
model: openai/gpt-5-nano
api_base: http://127.0.0.1:8000/v1
rubric: tone
judge:
  - conciseness
  - {rubric: The reply is polite., name: polite, min_score: 0.8, calibration: none, settings: {temperature: 0}}
  - rubric:
      name: inline
      needs: reference
      criteria: [{name: right, question: Is it right?, weight: 2, required: yes}]
repeats: 2
timeout: 1e1
concurrency: 4
min_score: 0.70
min_repeat_rate: 0.5
min_pass_rate: 1
scenarios:
  - name: 1045
    input: 1045
    tags: smoke
    group: refunds
    reference: 15
    context: [a passage, 2]
    contains: 15
    not_contains: {text: sorry, ignore_case: true}
    regex: \d+
    equals: 1045
    number: 1045
    valid_json: true
    steps: lookup_order
    log: []

  - name: long forms
    inputs: [one wording, [{role: user, content: a chat}], {order: 1045}]
    rubric: [helpfulness, The reply names the order.]
    min_score: 0.5
    contains: [$15, {regex: "refund(ed)?", whole_word: true}]
    equals: {text: Done., ignore_case: true}
    number: {value: 15, tolerance: 0.01, pick: last}
    valid_json: builtins:dict
    max_length: 400
    max_words: 80
    max_cost_usd: 0.01
    max_seconds: 5
    checks: builtins:bool
    steps:
      calls: [lookup_order, {name: issue_refund, arguments: {order: 1045}, exact_args: true}]
      order: gaps
      only: [lookup_order, issue_refund]
      succeeded: true
    never_calls: {name: lookup_order, where: builtins:bool}
    log: {fields: {event: refund}}
    nothing_else: true
    never: [{text: refund-issued 1044, whole_line: true}]
    claims: {says: refund is issued, log: refund-issued}

  - input: one call in its long form
    steps: {name: lookup_order, kwargs: {order: 1045}}
