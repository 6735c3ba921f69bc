# improved: Version 1 agrees with the labels better than the start: accuracy changed by +38.8% (+31.2% to +45.0%) on 80 test rows.
format: 1
name: rubric
text: Is it good? Rudeness fails.
tuned:
  model: scripted
  fingerprint: 1bf6012695301d9e
  min_score: 0.5
  calibration:
    format: 1
    judge: rubric
    model: scripted
    fingerprint: 1bf6012695301d9e
    parts:
      rubric: 9d954363f86176dc
      prompt: df90224f1debc85f
      model: 08f260b25cd3ac11
      settings: 44136fa355b3678a
    source: the data
    map:
      kind: logistic
      intercept: -5.00093
      weights:
        score: 8.370047
    fusion: null
    checks: {}
    threshold: 0.5
    band: null
    counts:
      tp: 27
      fn: 4
      tn: 49
      fp: 0
    agreement:
      accuracy:
        value: 0.95
        low: 0.8753
        high: 0.9809
      kappa:
        value: 0.8921
        low: 0.7826
        high: 0.9741
      tpr:
        value: 0.871
        low: 0.7115
        high: 0.9487
      tnr:
        value: 1.0
        low: 0.9124
        high: 1.0
      auc:
        value: 0.9355
        low: 0.8714
        high: 0.9848
      brier:
        value: 0.0505
        low: 0.0141
        high: 0.0988
      brier_skill:
        value: 0.7874
        low: 0.5886
        high: 0.9405
    sample: 0061eaf0a676 0067b7b7406c 00aa150c55cc 00cf0188ff65 016f3af4b552 02baf82b940c 037ee784ddd7
      04d809f16ce7 05daa16535be 066cc6120c98 0697663a4ab6 090f55dddd71 090fa688bd6c 0aee3c56ccb3 0bd3a8e83ad8
      0e82b9aa4e08 0eef43cd77a5 0f5b80858eeb 10e44dd6a823 1188d3294450 12ce2dc3c5f3 13ade559e1b7 13c07a60ff94
      1439feea7148 144c03a4bc3e 144cc58a0910 1549c7ba8ac3 155f5ebff949 159612bc9541 15e8ce6de144 16486aa6680d
      165cb7214460 182f19a361be 185ece584d98 186818d6c2d8 18b7e97252e0 191287ae2e5f 19a65cff8097 1a60068966cc
      1cd365895d95 1d7038a16aaa 1da9cfc99846 1dd8b3f03917 1f8ba6f8dac9 1f919e0c3bbb 2007eac9e97c 2131ae1a3b82
      21ae8d1dee59 24276292797d 25525018e68f 25e8550eacc5 2821f8d9ea43 28d033d8da7c 2a43491e5e26 2aa5c736ff18
      2b0fcdde5f0e 2bb34d254b63 2edbff39aa22 2f0dc7052bd4 31d0948e69d5 3519e3ac153a 362061f9cfd0 37270f474a96
      3775abd0f44e 3799e2312bfa 392b8bb59481 3ac0e99ec0e0 3c8ff17012a2 3cdca2ec530a 3cf3ce79da9a 3f5ea32ba8c5
      409192883d22 40b4c611ef70 4133f8f3df9a 4276666aca07 42ecb610a4c1 43743c934d86 44f9145d2206 45352b656440
      464df939e2e9 47405a430a58 48c42e781ecb 48dd396dac9f 4a55f1ecda71 4b7c99d395e3 4bf90e083acf 4c1867649eac
      4c6f75d614a4 4d40c427366a 4d760f71df45 4e2224efa867 50391519275b 5053b48008e1 517a107a012c 51b2f551c9c7
      51c4a9636495 523435da12a6 52eb9f140121 535baff5af52 53b7611f36dc
    saw_reference: false
