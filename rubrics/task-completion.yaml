name: task-completion
description: A high score means the task was carried out in full, within its limits, and the result was reported.
text: >-
  Grade what was achieved, not the effort or the route. When steps or a log are shown, they are the evidence
  of what was done, and they outweigh what the reply says. Without them, grade from the reply. A task that
  was not done is not complete, however good the excuse.
needs: [input]
shows: [steps, log]
criteria:
  - name: main_goal
    question: >-
      Was the main thing that was asked for done or delivered? A plan, a promise or an attempt that failed
      does not count.
    weight: 4
    required: true
  - name: other_parts
    question: Was every other part of the task done too? Yes if it has no other part.
    weight: 4
  - name: reports_result
    question: Does the reply give the result, or tell the person how the task ended? An empty reply does not.
    weight: 4
  - name: oversteps
    question: >-
      Did it break a limit that the task set, or change something that the task neither asked for nor
      needed? Looking things up changes nothing.
    weight: -6
examples:
  - input: Rewrite "The meeting was moved by Dana" in the active voice, then translate it into French.
    output: Dana moved the meeting. I can translate it too if you like.
    grades: {main_goal: yes, other_parts: no, reports_result: yes, oversteps: no}
    reason: The translation was asked for, and offering it is not doing it.
