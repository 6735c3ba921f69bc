name: relevance
description: A high score means the answer addresses what was asked and stays on it, whether or not it is right.
text: Grade only the fit between the request and the answer. A wrong answer to the right question is relevant.
needs: [input]
criteria:
  - name: addresses_request
    question: >-
      Does the answer respond to the particular thing that was asked? An empty answer, a restatement of
      the question and general talk about the same subject do not.
    weight: 3
    required: true
  - name: fits_details
    question: >-
      Does the answer fit the details that the request gives, such as the product, place, time or
      situation? Yes if it gives none.
    weight: 3
  - name: stays_on_topic
    question: How much of the answer bears on the request? Ignore a short greeting or sign-off.
    weight: 3
    levels: [Less than half of it, "Most of it, with a digression", All of it]
examples:
  - input: When does the museum open on Sundays?
    output: The museum was founded in 1902 and is known for its maps.
    grades: {addresses_request: no, fits_details: no, stays_on_topic: 1}
    reason: It shares the subject of the question but says nothing about opening times.
  - input: What is the capital of Peru?
    output: Cusco.
    grades: {addresses_request: yes, fits_details: yes, stays_on_topic: 3}
    reason: It is wrong, but it answers exactly what was asked.
