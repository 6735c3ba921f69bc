"""Recognises a courtesy: a greeting, thanks, sympathy, a wish or an offer of more help."""

import re

from judge.judging.embedded.claims.terms import FUNCTION_WORDS, NEGATIONS, stem, word_set


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# A clause is a courtesy when it has a polite word, and only polite and conversational words.
_POLITE = _stems(
    """absolutely afternoon alright annoying answer apologies apologise appreciate ask assist
    awesome best bye care certainly cheers clarify clear concern condolences confusion
    congratulations course dear definitely delighted disappointing elaborate enjoy evening excellent
    exciting explain feedback frustrating fun glad good goodbye gotcha grateful gratitude great
    greetings happy hear hello help helpful hesitate hey hi hope hopefully howdy inconvenience
    inquiry enquiry interesting know luck morning need ok okay oh panic patience ping please
    pleasure problem query question reach regards regret satisfaction sincerely sorry stressful sure
    thank thrilled touch trouble understand understood unclear unfortunately useful valued welcome
    wish worry wow yeah yep yes"""
)
_CONVERSATIONAL = _stems(
    """able additional ahead always anything anytime away back bit break bring brief business cause chat
    check choose come completely contact continue customer deeper detail dig drop everything example
    expand fantastic feel find follow found friend future get give go going got happen hand holler idea
    important info information issue kind kindly let like line little look lot love lovely loyal make many
    matter mean message moment nice note now point pop priority provide quick reading ready realise reply
    request respond response rest right rundown say see sense seriously share short shout situation something
    soon sort sound stay stuck summary support take talk team tell thing time today top topic totally
    truly try wait walk want warm way whenever wonderful work write writing wrote"""
)

_FILLER = (
    r"(?:(?:and|but|so|however|please|just|do|many|i|we|am|are|m|re|d|really|very|truly|terribly|would|be"
    r"|oh|also"
    r"|completely|totally|certainly|always|more than|first|again|sincerely?|our|my|all the|can|definitely) )*"
)
# What follows one of these openings is a topic or a condition, which asserts nothing.
_OPENING = re.compile(
    rf"{_FILLER}(?:thanks?(?: you)?(?: so much| very much| again| a lot| a million)? for|let (?:me|us) know"
    r"|(?:sorry|glad|great|good|nice|lovely|happy) to (?:hear|see|meet|keep you)"
    r"|sorry (?:about|for|you|that happened)"
    r"|(?:accept (?:\w+ ){1,2})?apolog\w+ for|appreciate (?:you|your)|glad (?:you asked|i could)"
    r"|(?:happy|glad|love|delighted|here) to (?:help|assist|explain|answer|clarify|elaborate|expand|go"
    r"|look|walk|point"
    r"|be of|chat|talk|have you|give (?:more|you more)|provide (?:more|further))"
    r"|hope(?:fully)? (?:this|that|it|these|the above|you|your|all|everything|i|to)"
    r"|trust (?:this|that) (?:helps|is|answers)"
    r"|(?:good|best of) luck|best (?:with|for)|enjoy (?:your|the|exploring)|wish(?:ing)? you|have fun"
    r"|fingers crossed"
    r"|congrat\w+(?: on|$)|welcome (?:to|back|aboard)|look(?:ing)? forward to|(?:see|speak to|talk to) you\b"
    r"|(?:understand|know|see|imagine|realise|realize) (?:how|your|why)|(?:good|great) question|my name is"
    r"|(?:if|should) (?:you|there|anything) (?:\w+ ){0,4}(?:questions?|help|assistance|anything|trouble"
    r"|stuck|unclear"
    r"|comes up|else|(?:more|further) (?:information|details?))"
    r"|(?:feel free|do not hesitate) to (?:ask|reach|contact|get in touch|let|reply|write|follow up|drop)"
    r"|(?:tell|keep) (?:me|us) (?:how|if|posted|updated)|(?:shout|ask|reach out|get back to (?:me|us)) if)\b"
)
_INTRODUCTION = re.compile(r"(?:here (?:is|are|s)|below (?:is|are)|the following (?:is|are)|let (?:me|s))\b")
_TELLING_OR_LOOKING = (
    r"know|explain|clarify|describe|outline|summari[sz]e|recap|list|show|tell|answer|address|cover|discuss"
    r"|talk|help|assist|think|review|compare|consider|explore|examine|investigate|look|find|figure|confirm"
    r"|(?:double )?check|see(?! if)|(?:walk|guide|take) you through|(?:go|run|work) (?:over|through)"
    r"|break (?:\w+ )?down|(?:take|have) a (?:\w+ )?look|(?:dive|dig) in(?:to)?|pull up|(?:start|begin) with"
    r"|get started"
)
_ACTION = re.compile(rf"let (?:me|s) (?!(?:\w+ly |first |just |now )?(?:{_TELLING_OR_LOOKING})\b)")
_ABOUT_ITSELF = re.compile(r"\b(?:summary|summari[sz]ed|overview)\b")
_LONGEST_TOPIC = 6
# A topic with one of these words tells the reader that something is so: "enjoy your free upgrade".
_TELLS = re.compile(
    r"\b(?:(?<!feel )free|complimentary|unlimited|bonus|voucher|guaranteed?|caused by|due to|which"
    r"|your (?:\w+ )?(?:discount|upgrade|refund|credit)|(?:we|i) (?:have |ve )?(?!need)\w{3,}ed)\b"
)
_ASKED_ABOUT = re.compile(
    r"\b(?:ask\w*|question|inquiry|enquiry|reaching out|contacting us) (?:about|regarding)\b"
)

_FEELING = (
    "great|good|excellent|interesting|fair|fun|common|wonderful|fascinating|frustrating|stressful|annoying"
    "|disappointing|confusing|worrying|upsetting|understandable|exciting|tough|thoughtful|valid|tricky"
)
_SET_PHRASE = re.compile(
    rf"{_FILLER}(?:(?:that|this|it) (?:is|s|sounds|must be|must have been|can be) (?:\w+ly |so |very "
    rf"|never )?(?:{_FEELING})"
    rf"|(?:(?:that|this|it) (?:is|s) |what )?(?:such )?(?:an? )?(?:\w+ly |very )?(?:{_FEELING}) "
    r"(?:question|point|one|concern|news|topic|choice)(?: to \w+)?"
    r"|(?:happy|safe) (?:\w+ing|travels|holidays|birthday|trails|journey)|bon (?:appetit|voyage)"
    r"|stay (?:safe|well|curious)"
    r"|(?:talk|speak) soon|get well soon|take it easy|until next time|rest assured|by the way"
    r"|bear with (?:me|us)"
    r"|(?:that s|that is) (?:it|all)(?: there is to it)?|there you (?:have it|go)|got it|noted|no worries"
    r"|that should (?:do it|do the trick|get you started|help)|give it a (?:try|go)|say the word"
    r"|it depends(?: on \w+ \w+)?"
    r"|(?:walk|guide|talk) you through (?:it|this|that)"
    r"|(?:ve |have )?(?:checked|looked into) (?:this|that|it)(?: for you)?"
    r"|allow me to \w+|(?:ll |will )do (?:my|our) best(?: to \w+)?|(?:ll |will )go into (?:more )?detail"
    r"|one moment"
    r"|there are (?:a few|a couple of|several|some) (?:things|points) to (?:know|note|consider|keep in mind)"
    r"|(?:see|follow) (?:the|these) (?:steps|details)(?: below)?|(?:just |only )?a message away|yours \w+"
    r"|you (?:ve|have) (?:got this|come to the right place)"
    r"|(?:ve |have )?(?:checked|had a look)(?: \w+){0,2} for you"
    r"|to sum (?:it )?up|in (?:a nutshell|short|summary|conclusion)|long story short|(?:a )?heads up"
    r"|for your reference"
    r"|(?:the )?(?:short )?answer(?: is)?|note|it (?:was|is|s) (?:a|my) pleasure(?: \w+ing you)?(?: today)?)"
)
_STOCK_PHRASE = re.compile(
    r"\bfeel free\b|\b(?:have an?|enjoy) (?:\w+ ){0,4}(?:day|week|weekend|evening|one|trip|time|flight"
    r"|holiday|stay)\b"
    r"|\b(?:help|helping|assist|assisting|do for) you (?:with )?today\b|\btake care$|\bgood news\b"
    r"|\bhere (?:you go|for you)$"
)
_OFFERS = re.compile(r"\b(?:happy|glad|pleased|delighted) to (?!help|assist|answer|explain|clarify)")
_PERSONAL = word_set("i me we us you your please thanks hope cheers sorry happy glad luck")
_ASSERTING = frozenset(("is", "are", "was", "were", "has"))
_PROMISING = frozenset(("will", "ll", "not"))
_WILLING = frozenset(("happy", "glad", "hesitate", "worry", "if", "hoping", "helping"))


def is_set_phrase(text: str) -> bool:
    return bool(_SET_PHRASE.fullmatch(text))


def proposes_action(text: str) -> bool:
    """Whether it promises or advises something, as "let me extend your trial" does."""
    return bool(_ACTION.match(text))


def is_courtesy(text: str, follows_claim: bool) -> bool:
    """`text` is a clause's words, in lower case and joined by spaces. Ask `is_set_phrase` first."""
    introduces = _INTRODUCTION.match(text)
    if introduces and _ABOUT_ITSELF.search(text) and " that " not in text:
        return True
    said = _STOCK_PHRASE.sub("please", text).split()
    if any(word[0].isdigit() for word in said) or (_TELLS.search(text) and not _ASKED_ABOUT.search(text)):
        return False
    meant = [stem(word) for word in said if word not in FUNCTION_WORDS and word not in NEGATIONS]
    other = [term for term in meant if term not in _POLITE and term not in _CONVERSATIONAL]
    if _OPENING.match(text) or (introduces and not re.search(r" that \w+ \w+ \w", text)):
        return len(other) <= _LONGEST_TOPIC
    if _OFFERS.search(text):
        return False
    # "Support is excellent" and "we will reach out" are made of polite words, and yet state something.
    if _PERSONAL.isdisjoint(said) and (follows_claim or not _ASSERTING.isdisjoint(said)):
        return False
    if not _PROMISING.isdisjoint(said) and _WILLING.isdisjoint(said):
        return False
    return not other and not _POLITE.isdisjoint(meant)
