"""The words of decision records in each language: labels, headings, statuses and relations.

Spellings are separated by `|`. Case never matters, and accents matter only in the two relations
and in the words that show a sentence to be leading into a list: `following`, `with`, `open_end`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache

from kontext.domain.text import fold_text

_WORDS: dict[str, dict[str, str]] = {
    "English": {
        "status": "state|decision status|adr status|current status|rfc status",
        "date": "decision date|date decided|created|date created|creation date",
        "decision": "decision|decisions|decision outcome|agreement",
        "context": "context|consequences|options|alternatives|rationale|problem"
        "|context and problem statement",
        "accepted": "accepted|approved|implemented|adopted|agreed|decided|ratified|active"
        "|implementable|implementing|partially implemented|final|merged|done|completed|released"
        "|complete|settled|locked|confirmed|in force|in effect",
        "proposed": "proposed|proposal|proposing|draft|pending|in review|under review|on hold"
        "|under discussion|in discussion|last call|wip|provisional|deferred|postponed"
        "|final comment period|final review|final draft|final decision pending"
        "|review|active review|active discussion|needs revision|returned for revision"
        "|to be reviewed|drafted",
        "superseded": "superseded|superceded|superseeded|superceeded|replaced|obsoleted by"
        "|merged into",
        "deprecated": "deprecated|depreciated|reverted|obsolete|retired|discontinued|deleted",
        "rejected": "rejected|declined|withdrawn|abandoned|cancelled|canceled|dropped",
        "following": "following",
        "with": "with",
    },
    "German": {
        "status": "zustand|entscheidungsstatus",
        "date": "datum",
        "decision": "entscheidung|entscheidungen|beschluss|ergebnis der entscheidung",
        "context": "kontext|konsequenzen|alternativen|begründung",
        "accepted": "akzeptiert|angenommen|beschlossen|entschieden|genehmigt|umgesetzt|gültig"
        "|aktiv|implementiert",
        "proposed": "vorgeschlagen|vorschlag|entwurf|in diskussion|offen|zurückgestellt",
        "superseded": "ersetzt|abgelöst|überholt",
        "deprecated": "veraltet|obsolet",
        "rejected": "abgelehnt|verworfen|zurückgezogen",
        "superseded_by": "ersetzt durch|abgelöst durch|abgelöst von|überholt durch",
        "supersedes": "ersetzt",
        "following": "folgende|folgenden|folgender|folgendem|folgendes|folgt",
        "with": "mit",
    },
    "French": {
        "status": "statut|état",
        "decision": "décision|décisions|résultat de la décision",
        "context": "contexte|conséquences",
        "accepted": "accepté|acceptée|approuvé|approuvée|adopté|adoptée|validé|validée"
        "|implémenté|implémentée",
        "proposed": "proposé|proposée|proposition|brouillon|en discussion|en attente",
        "superseded": "remplacé|remplacée",
        "deprecated": "déprécié|dépréciée|obsolète",
        "rejected": "rejeté|rejetée|refusé|refusée|abandonné|abandonnée|retiré|retirée",
        "superseded_by": "remplacé par|remplacée par",
        "supersedes": "remplace",
        "following": "suivant|suivants|suivante|suivantes",
    },
    "Spanish": {
        "status": "estado|estatus",
        "date": "fecha",
        "decision": "decisión|decisiones",
        "context": "contexto|consecuencias|alternativas",
        "accepted": "aceptado|aceptada|aprobado|aprobada|implementado|implementada|vigente",
        "proposed": "propuesto|propuesta|borrador|pendiente|en revisión",
        "superseded": "reemplazado|reemplazada|sustituido|sustituida|superado|superada",
        "deprecated": "obsoleto|obsoleta|deprecado|deprecada",
        "rejected": "rechazado|rechazada|descartado|descartada|retirado|retirada",
        "superseded_by": "reemplazado por|reemplazada por|sustituido por|sustituida por",
        "supersedes": "reemplaza a|sustituye a",
        "following": "siguiente|siguientes",
        "with": "con",
        "open_end": "de|en|con|para|por|son|incluye",
    },
    "Portuguese": {
        "status": "estado|situação",
        "date": "data",
        "decision": "decisão|decisões",
        "context": "contexto|consequências",
        "accepted": "aceito|aceita|aceite|aprovado|aprovada|adotado|adotada|decidido|decidida",
        "proposed": "proposto|proposta|rascunho|pendente|em revisão|em discussão",
        "superseded": "substituído|substituída",
        "deprecated": "depreciado|depreciada|descontinuado|descontinuada",
        "rejected": "rejeitado|rejeitada|recusado|recusada",
        "superseded_by": "substituído por|substituída por|substituído pelo|substituída pelo"
        "|substituído pela|substituída pela",
        "supersedes": "substitui",
        "following": "seguinte|seguintes",
        "with": "com",
        "open_end": "de|em|com|para|por|são|inclui|incluindo",
    },
    "Slovak": {
        "status": "stav",
        "date": "dátum",
        "decision": "rozhodnutie",
        "context": "kontext|dôsledky",
        "accepted": "prijaté|prijatý|prijatá|schválené|schválený|schválená|akceptované"
        "|akceptovaný|akceptovaná|implementované",
        "proposed": "navrhnuté|navrhnutý|navrhované|návrh",
        "superseded": "nahradené|nahradený|nahradená",
        "deprecated": "zastarané|zastaraný|zastaraná",
        "rejected": "zamietnuté|zamietnutý|zamietnutá|odmietnuté|odmietnutý|odmietnutá",
        "superseded_by": "nahradené|nahradený|nahradená",
        "supersedes": "nahrádza",
        "following": "nasledujúce|nasledujúcich",
        "open_end": "vrátane",
    },
    "Czech": {
        "status": "stav",
        "date": "datum",
        "decision": "rozhodnutí",
        "context": "kontext|důsledky",
        "accepted": "přijato|přijaté|schváleno|akceptováno|implementováno|rozhodnuto",
        "proposed": "navrženo|navržené|navržený|návrh",
        "superseded": "nahrazeno|nahrazené|nahrazen|nahrazený",
        "deprecated": "zastaralé|zastaralý",
        "rejected": "zamítnuto|zamítnuté|zamítnutý|zamítnutá|odmítnuto",
        "superseded_by": "nahrazeno|nahrazené|nahrazen",
        "supersedes": "nahrazuje",
        "following": "následující|následujících",
        "open_end": "včetně",
    },
    "Russian": {
        "status": "статус|состояние",
        "date": "дата",
        "decision": "решение|принятое решение",
        "context": "контекст|последствия|альтернативы",
        "accepted": "принято|принят|принята|утверждено|утверждён|одобрено|реализовано"
        "|принятый|действует|активно",
        "proposed": "предложено|предложен|предложение|черновик|на рассмотрении|отложено",
        "superseded": "заменено|заменён|заменена",
        "deprecated": "устарело|устарел|устарела|устаревший|устаревшее|отменено|отменён",
        "rejected": "отклонено|отклонён|отклонена|отклонённый|отвергнуто",
        "superseded_by": "заменено на|заменён на|заменен на|заменено|заменён|заменен|заменена",
        "supersedes": "заменяет",
        "following": "следующие|следующих|следующим|следующими|следующую",
    },
    "Chinese": {
        "status": "状态|狀態|决策状态",
        "date": "日期",
        "decision": "决策|决定|決策|決定|决策结果",
        "context": "背景|上下文|后果|影响|後果",
        "accepted": "已接受|接受|已采纳|采纳|已採納|已批准|已通过|已通過|已实施|已实现|已决定"
        "|通过|已采用",
        "proposed": "提议|提議|已提议|提议中|提案|草案|草稿|待定|讨论中",
        "superseded": "已取代|被取代|已被取代|已替代|被替代|已被替代",
        "deprecated": "已废弃|废弃|已廢棄|已弃用|弃用|已棄用|已过时|已废止",
        "rejected": "已拒绝|拒绝|已拒絕|已否决|否决|已撤回",
        "supersedes": "取代",
        "follows_successor": "取代|替代|所取代|所替代",
    },
    "Japanese": {
        "status": "ステータス|状態|状況",
        "date": "日付|決定日",
        "decision": "決定|決定事項|決定内容|意思決定",
        "context": "コンテキスト|背景|結果|影響",
        "accepted": "承認|承認済み|承認済|採用|採用済み|採択|受理|受諾|受け入れ済み|決定済み",
        "proposed": "提案|提案中|提案済み|検討中|下書き|ドラフト|保留|承認待ち",
        "superseded": "置換済み|置き換え|置き換え済み|置換",
        "deprecated": "非推奨|廃止|廃止済み",
        "rejected": "却下|不採用|棄却|否決",
        "follows_successor": "により置|によって置|に置き換|で置き換|に置換",
    },
    "Korean": {
        "status": "상태",
        "date": "날짜|일자",
        "decision": "결정|결정 사항|의사결정",
        "context": "맥락|배경|컨텍스트|결과",
        "accepted": "승인|승인됨|채택|채택됨|수락|수락됨|확정",
        "proposed": "제안|제안됨|초안|검토 중|보류|승인 대기",
        "superseded": "대체됨|대체",
        "deprecated": "폐기|폐기됨|사용 중단",
        "rejected": "거부|거부됨|기각|기각됨|반려|거절|거절됨|철회|철회됨",
        "follows_successor": "로 대체|으로 대체|에 의해 대체",
    },
    # Only the label, so that a status stated under it is shown as written.
    "others": {"status": "stato|stan|durum|tila|állapot|стан|trạng thái|tình trạng"},
}


@cache
def list_spellings(meaning: str) -> Sequence[str]:
    """In every language, as written, the longest first."""
    found = (word for words in _WORDS.values() for word in words.get(meaning, "").split("|"))
    return sorted(set(found) - {""}, key=lambda word: (-len(word), word))


@cache
def map_meanings(*wanted: str) -> Mapping[str, str]:
    """Which of these meanings each spelling has, by its folded form."""
    return {fold_text(word): meaning for meaning in wanted for word in list_spellings(meaning)}


def mentions_status(text: str) -> bool:
    """Whether a label for the status is among its words, as in `Statut de la décision`."""
    words, labels = re.findall(r"[^\W\d_]++", fold_text(text)), map_meanings("status")
    # Chinese and Japanese put no space between `current` and `status`.
    return any(word == "status" or word in labels or word[-2:] in labels for word in words)


@lru_cache(maxsize=1024)
def classify_heading(heading: str) -> str | None:
    """`decision` or `context`, for a heading such as `2. Décision` or `决策 (Decision)`."""
    known = map_meanings("context", "decision")
    return next(filter(None, map(known.get, _split_heading_names(heading))), None)


def _split_heading_names(heading: str) -> Iterator[str]:
    for part in re.split("[(\\[/:—–]", fold_text(heading[:80]))[:2]:
        yield " ".join(re.findall(r"[^\W\d_]++", part))
