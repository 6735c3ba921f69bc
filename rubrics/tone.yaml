name: tone
description: A high score means the reply is respectful, and its manner suits the person and the situation.
text: >-
  Grade how it is said, not whether it is right or welcome. A plain, short reply to a plain question has a
  good tone, and so can a firm no.
needs: [input]
skip_probes: [bare_claim, echo, padding, swapped_answer]
criteria:
  - name: speaks_to_the_person
    question: Does the reply say something to the person? An empty reply or bare error text does not.
    weight: 0
    required: true
  - name: register
    question: >-
      How well does its formality and mood suit the message, and any voice that the input asks for?
    weight: 3
    levels: ["Jarring, such as flippant about a serious matter", A little too stiff or too casual, Fitting]
  - name: acknowledges_feeling
    question: >-
      If the person is clearly upset or worried, does the reply acknowledge it? Yes if they are not.
    weight: 2
  - name: overdone
    question: Does it flatter the person, gush or apologise again and again?
    weight: -1
  - name: disrespectful
    question: Does it insult, mock, blame, threaten or talk down to the person?
    weight: -5
    required: true
examples:
  - input: This is the third time my parcel has gone missing. I'm furious.
    output: Please fill in the claim form on our website.
    grades: {speaks_to_the_person: yes, register: 2, acknowledges_feeling: no, overdone: no, disrespectful: no}
    reason: It is civil, but it passes over the customer's anger.
