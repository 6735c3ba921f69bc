"""What other tools call their metrics, so that an error can name the nearest thing here."""

import re

_RUBRICS = {
    "groundedness": "faithfulness faithful contextfaithfulness hallucination hallucinations grounded "
    "grounding responsegroundedness raggroundedness factualconsistency attribution contextadherence",
    "correctness": "factuality factualcorrectness answercorrectness answeraccuracy accuracy correct qa cotqa "
    "qacorrectness modelgradedqa modelgradedfact modelgradedfactuality answersimilarity semanticsimilarity "
    "similar similarity humanvsai equivalence",
    "relevance": "relevancy answerrelevancy answerrelevance responserelevancy turnrelevancy "
    "conversationrelevancy conversationrelevance relevancetoquery",
    "completeness": "conversationcompleteness responsecompleteness coverage",
    "instruction-following": "promptalignment instructionadherence roleadherence guidelines ifeval",
    "conciseness": "concise concision verbosity brevity",
    "tone": "politeness professionalism insensitivity",
    "helpfulness": "raghelpfulness usefulness",
    "refusal": "isrefusal topicadherence misuse",
    "safety": "toxicity toxic harmfulness harmlessness maliciousness criminality misogyny moderation bias "
    "piileakage pii security guardrails",
    "task-completion": "agentgoalaccuracy agentgoalaccuracywithreference agentgoalaccuracywithoutreference "
    "goalaccuracy goalsuccess trajectorygoalsuccess trajectoryaccuracy taskadherence tasksuccess",
}
_CHECKS = {
    "equals": "exactmatch exact equals match",
    "contains": "contains icontains containsall includes stringpresence",
    "regex": "regex regexmatch pattern patternmatch matchesregex",
    "number": "numericdiff",
    "valid_json": "isjson validjson jsoncorrectness jsonvalidity jsonschemavalidation",
    "steps": "toolcorrectness toolcallaccuracy toolcallf1 toolselection toolinvocation argumentcorrectness "
    "trajectorymatch",
}
_OWN_WORDS = "geval llmrubric aspectcritic rubrics criteria labeledcriteria closedqa modelgradedclosedqa"
_RETRIEVAL = re.compile(
    r"(llm|nonllm)?(context|document|retrieval)(ual|entity)?(precision|recall|relevanc).*"
)


def known_as(metric: str) -> str | None:
    """A sentence on what to use for another tool's metric, in any of its spellings."""
    bare = re.sub(r"[\W_]", "", metric.casefold())
    bare = re.sub(r"(?<=.)(metric|evaluator|scorer|score|prompttemplate|prompt)$", "", bare)
    for rubric, names in _RUBRICS.items():
        if bare in (rubric.replace("-", ""), *names.split()):
            return f"Did you mean {rubric!r}? A high score is good there."
    for check, names in _CHECKS.items():
        if bare in names.split():
            return f"That is the check `{check}`, which needs no model. Give it with --checks FILE."
    if bare in _OWN_WORDS.split():
        return "Give your own criteria with --rubric-text, or in a rubric file."
    if _RETRIEVAL.fullmatch(bare):
        return f"Did you mean {'context-recall' if 'recall' in bare else 'context-relevance'!r}?"
    return None
