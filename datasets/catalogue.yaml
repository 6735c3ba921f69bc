# Public data that is downloaded at its first use. `files` gives each path's SHA-256 at that commit.
nq301:
  task: Is a short answer right?
  rows: 1487
  rubric: correctness
  repository: ehsk/OpenQA-eval
  commit: 8b9317d0f0c92b52e1c71c0168dff74b5f76a5f4
  files:
    data/NQ301_human.tsv: 45ea9fa6106eb3a094efef41de12ce5b0bc88522cf310bcdf99277d4d297890e
    data/NQ301_gpt-4.tsv: 90ac9b7d868726908802d42d8f846b2f61e8bda557c352d8188a8965d9437ac6
    data/NQ301_BEM.tsv: b755ff7fbad3b6909ba22ba5f45e9e01aef4512f1a1a5d3eb4124d4851efaf55
  licence: MIT; the questions CC BY-SA
  credit: NQ301, Kamalloo et al. 2023
begin:
  task: Is a reply supported by its context?
  rows: 430
  rubric: groundedness
  repository: google/BEGIN-dataset
  commit: 6e65f0d5a1ed1b9574643a7640ff1678d4e979b5
  files:
    wow/begin_dev_wow.tsv: 2ebfc95a1ff267e12dcce3250da4d158e1811c62e9e1a0d56f110efc9ace0178
  licence: CC BY 4.0
  credit: BEGIN, Dziri et al., on Wizard of Wikipedia, Dinan et al.
llmbar:
  task: Which of two outputs follows the instruction?
  rows: 100
  rubric: instruction-following
  repository: princeton-nlp/LLMBar
  commit: 900616bff90b6c6c8e1681f7d079250637c55992
  files:
    Dataset/LLMBar/Natural/dataset.json: f7127b7aa78104cb8e03a2b1b3ac0077e95b125714dd441a8ee63666145a3375
  licence: MIT
  credit: LLMBar, Zeng et al.
