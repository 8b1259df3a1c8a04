"""Columns of people's names, which say who a row is about and should teach a model nothing."""

import re
import unicodedata

import numpy as np

from tabsift.table.kinds import is_named

_ROLE = (
    "first|last|middle|given|family|full|maiden|sur|fore|nick|user|customer|client|patient|employee|person"
    "|passenger|student|member|player|contact|owner|author|doctor|applicant|candidate|driver|guest|holder|manager"
)
_NAMES_PEOPLE = re.compile(
    rf"(^| )({_ROLE}) ?names?$|^name of (the )?({_ROLE})$"
    r"|(^| )(vorname|nachname|apellidos?|pr[eé]nom|cognome|sobrenome|фио|фамилия|姓名|氏名|성명)$"
)
#: Titles, and common given and family names of several languages, without accents.
_COMMON = frozenset(
    """mr mrs ms miss mme mlle dr prof herr frau sra jr aaron adam ahmed aisha alan albert alberto
    alejandro alex alexander ali alice amanda amy ana andrea andrew angela ann anna anne anthony
    antonio ashley barbara ben benjamin betty bob brian bruno carl carlos carmen carol catherine
    charles chen chloe chris christopher claire clara daniel david deborah diana diego dmitri donald
    donna edward elena elizabeth emily emma eric eva fatima felix fernando francesco francisco frank
    gary george giovanni giuseppe hannah hans hassan helen henry hiroshi hugo ibrahim ines isabel
    ivan jacob james jan jane jason javier jean jeffrey jennifer jessica joao john jonathan jorge
    jose joseph joshua juan julia julie karen kate kenneth kevin kimberly lars laura lena liam linda
    lisa lucas lucia luis manuel marco margaret maria marie mark marta martin mary matthew mehmet
    melissa mia michael michelle miguel mohamed mohammed muhammad nancy natalia nicholas nicole nina
    noah olga oliver olivia omar oscar pablo patricia patrick paul pedro peter pierre priya rachel
    rafael rahul raj rebecca richard robert ronald rosa ruth ryan samuel sandra sara sarah scott
    sergei sofia sophie stephanie stephen steven susan thomas timothy tom victor wei william yuki
    yusuf anderson brown clark davis dubois fernandez fischer garcia gonzalez gupta harris hernandez
    ivanov jackson johnson jones khan kim kowalski kumar lee lewis li liu lopez martinez meyer
    miller moore muller nguyen novak okafor patel perez robinson rodriguez rossi sanchez santos sato
    schmidt schneider sharma silva singh smith suzuki tanaka taylor thompson wang weber williams
    wilson zhang александр алексеи андреи анна владимир дмитрии екатерина елена иван ирина мария
    михаил наталья ольга сергеи татьяна محمد احمد علي فاطمة حسن""".split()
)
#: In China, Korea and Japan a name is a few characters, of which a few family names start most.
_EASTERN = re.compile(
    "([王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马朱胡郭何林高罗郑梁谢宋唐김이박최정강조윤장임] ?\\w{1,2}"
    "|(佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤|吉田|山田) ?\\w{1,3})"
)
_MOST_WORDS = 6


def names_people(name: str, values: list[str]) -> bool:
    """Whether the column's name, or a third of these distinct values, says so."""
    return is_named(name, _NAMES_PEOPLE) or bool(np.mean(list(map(_is_personal, values))) >= 1 / 3)


def _is_personal(value: str) -> bool:
    if _EASTERN.fullmatch(value.strip()):
        return True
    if len(value.split()) > _MOST_WORDS or re.search(r"\d", value):
        return False
    plain = "".join(c for c in unicodedata.normalize("NFD", value) if not unicodedata.combining(c))
    words = re.findall(r"\w+", plain)
    # "Please call Anna" mentions a person, and is no name.
    is_sentence = not value.islower() and sum(len(word) > 3 and word.islower() for word in words) > 0
    return not is_sentence and any(word.lower() in _COMMON for word in words)
