"""Lists of function words: articles, pronouns, prepositions, conjunctions, auxiliary verbs and grammatical adverbs."""

_LISTS = {
    "en": """
        a about above across after again against all almost along already also although always am among an and another
        any anybody anyone anything are around as at be because been before behind being below beside besides between
        beyond both but by can could did do does doing down during each either else enough etc even ever every everybody
        everyone everything few for from had has have having he hence her here hers herself him himself his how however
        i if in into is it its itself just least less many may me might more most much must my myself neither never no
        nobody none nor not nothing now of off often on once one ones only onto or other others ought our ours ourselves
        out over own per perhaps quite rather re really same several shall she should since so some somebody someone
        something still such than that the their theirs them themselves then there therefore these they this those
        though through throughout thus to too toward towards under unless until up upon us very via was we were what
        whatever when whenever where whereas whether which while who whoever whom whose why will with within without
        would yet you your yours yourself yourselves
    """,
    # The Korean analyser keeps nouns only, so these are the nouns that serve as grammar.
    "ko": "경우 관련 다음 당시 대부분 동안 때 때문 만큼 뒤 속 안 앞 위 이번 이상 이후 전 정도 중 후",
}
NEGATIONS = frozenset(["neither", "never", "no", "nobody", "none", "nor", "not", "nothing", "without"])


def stop_list(language: str = "en", *, keep_negations: bool = False) -> list[str]:
    """Return the stop words of a language, given by its two-letter code, in alphabetical order."""
    if language not in _LISTS:
        raise ValueError(
            f"There is no stop list for {language!r}; choose from {', '.join(sorted(_LISTS))}, "
            "or give stop_words (--stop-words) a list or a file of your own."
        )
    return sorted(set(_LISTS[language].split()) - (NEGATIONS if keep_negations else set()))
