"""Any text for pdflatex, with no package: how to spell it, and where it breaks."""

import re
import unicodedata
from functools import cache


def _pairs(text: str, form: str) -> dict[str, str]:
    """Read words such as `≤leq`, each of which is a character and then its command."""
    return {word[0]: form % word[1:] for word in text.split()}


_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa "
    "λlambda μmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_SYMBOLS = (
    "∞infty ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≪ll ≫gg ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∘circ "
    "∗ast ⋆star •bullet ⊗otimes ⊕oplus ⊙odot ⊖ominus ∧wedge ∨vee ⋀bigwedge ⋁bigvee ¬neg ⊤top "
    "⊥bot ∩cap ∪cup ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∈in ∉notin ∅emptyset ∀forall ∃exists "
    "→rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ↑uparrow ↓downarrow "
    "↦mapsto ∑Sigma ∏Pi √surd ∂partial ∇nabla ∝propto ℓell ‖Vert ⟨langle ⟩rangle †dagger"
)
_LETTERS = "ŁL łl ØO øo ßss ÆAE æae ŒOE œoe ıi …dots §S ¶P ©copyright £pounds"
# The default fonts lack these.
_EUROPEAN = "ÐDH ðdh ÞTH þth ĐDJ đdj «guillemotleft »guillemotright „quotedblbase"
_T1 = r"{\fontencoding{T1}\selectfont\%s}"
_SPELLINGS = (
    {c: rf"\{c}" for c in "&%$#_{}"}
    | _pairs(r"\backslash ~asciitilde ^asciicircum <less >greater |bar `asciigrave", r"\text%s{}")
    | _pairs("–endash —emdash ‘quoteleft ’quoteright “quotedblleft ”quotedblright", r"\text%s{}")
    | _pairs("€euro °degree", r"\text%s{}")
    | _pairs(f"{_GREEK} {_SYMBOLS}", r"$\%s$")
    | _pairs("ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO οo ΡP ΤT ΧX ‐- ⁄/", "%s")
    | _pairs(_LETTERS, r"\%s{}")
    | _pairs(_EUROPEAN, _T1)
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}", "−": "$-$", "′": "$'$"}
)
# The combining accents, by their code points less 0x300.
_ACCENTS = {0: "`", 1: "'", 2: "^", 3: "~", 4: "=", 6: "u", 7: ".", 8: '"', 10: "r", 11: "H"}
_ACCENTS |= {12: "v", 35: "d", 38: "c", 39: "c", 40: "k"}
_SCRIPTS = {"<super>": r"\textsuperscript{%s}", "<sub>": r"\textsubscript{%s}"}
_WIDE, _NARROW = re.compile(r"[^ -~]|[A-Zmw%@&#+=<>]"), re.compile(r"[ .,:;()fijlrt-]")
_RAISED_TWICE = re.compile(r"(\\textsuperscript\{[^{}]*)\}\\textsuperscript\{")
_PIECE = re.compile(r".+?(?:[ ,;:/_=+*)-]+(?<!\de-)|$)")


@cache
def _spell(character: str) -> tuple[str, str]:
    """Return the LaTeX for one character and what that prints; if it lacks one, the code point."""
    if character in _SPELLINGS or " " <= character <= "~":
        return _SPELLINGS.get(character, character), character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and base.isascii() and all(ord(mark) - 0x300 in _ACCENTS for mark in marks):
        text = r"\i" if base == "i" and ord(marks[0]) < 0x320 else base
        for accent in (_ACCENTS[ord(mark) - 0x300] for mark in marks):
            text = _T1 % f"k{{{text}}}" if accent == "k" else rf"\{accent}{{{text}}}"
        # A second accent is set beside the letter.
        return text, base * len(marks)
    if (plain := unicodedata.normalize("NFKC", character)) != character:
        form = _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])
        return (form or "%s") % escape(plain), _printed(plain)
    code = " " if character.isspace() else f"[U+{ord(character):04X}]"
    return escape(code), code


def _printed(text: str) -> str:
    return "".join(_spell(character)[1] for character in unicodedata.normalize("NFC", text))


def escape(text: str) -> str:
    """Return LaTeX that prints this text as it is."""
    spelt = "".join(_spell(character)[0] for character in unicodedata.normalize("NFC", text))
    # A run of raised characters is one exponent.
    while (joined := _RAISED_TWICE.sub(r"\1", spelt)) != spelt:
        spelt = joined
    # Two of these in a row would merge into another sign.
    return re.sub(r"([-',])(?=\1)", r"\1{}", spelt)


def length(text: str) -> float:
    """Estimate how many digits the text is as wide as."""
    printed = _printed(text)
    return len(printed) + 0.7 * len(_WIDE.findall(printed)) - 0.3 * len(_NARROW.findall(printed))


def pieces(text: str) -> list[str]:
    """Split text after spaces and punctuation, where a line may break."""
    return _PIECE.findall(unicodedata.normalize("NFC", text))


def wrap(text: str, width: float) -> list[str]:
    """Break text into lines of at most this width; a word is cut only if it alone is too long."""
    lines = [""]
    for piece in pieces(text):
        for part in piece if length(piece.rstrip()) > width else [piece]:
            if lines[-1] and length(lines[-1] + part.rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]
