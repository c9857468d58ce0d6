package reports

import (
	"strings"
	"unicode"
)

// standing is what a badge says of a role. Of several, the greatest counts.
type standing int

const (
	standsUntested standing = iota
	standsConformant
	standsNotThorough
	standsIncomplete
	standsPartial
	standsNotConformant
)

// standingOf needs a summarized report.
func (r *Report) standingOf(role Role) standing {
	switch {
	case role.Verdict == NotConformant:
		return standsNotConformant
	case !role.Real:
		return standsUntested
	case r.Run.Partial:
		return standsPartial
	case role.Verdict == Untested:
		return standsUntested
	case role.Verdict != Conformant:
		return standsIncomplete
	case !r.Run.Thorough:
		return standsNotThorough
	}
	return standsConformant
}

func (s standing) String() string {
	return [...]string{"untested", "conformant", "not thorough", "incomplete", "partial run", "not conformant"}[s]
}

// Verdict is the one whose colour the standing takes.
func (s standing) Verdict() Verdict {
	return [...]Verdict{Untested, Conformant, Incomplete, Incomplete, Incomplete, NotConformant}[s]
}

// note gives the bound of a standing that rests on the verdict conformant, and any advice.
func (s standing) note(w watch) string {
	if s == standsConformant || s == standsNotThorough {
		return joinSome(w.bound(), w.advice())
	}
	return w.advice()
}

var badgeColours = map[Verdict]string{Untested: "#6e7781", Conformant: "#1a7f37", Incomplete: "#9a6700", NotConformant: "#c21f2c"}

// badge is what badge.svg shows.
type badge struct {
	Title, Colour string
	Width, Split  int
	Texts         []badgeText
}

type badgeText struct {
	Text     string
	X, Width int
}

// drawBadge follows the standing with a remark. Only the label may be cut short, as the rest qualifies the claim.
// The note is too long to draw, and goes in the title.
func drawBadge(label string, stands standing, remark, note string) ([]byte, error) {
	const padding, maxLabel = 6, 60
	label, message := plainLine(label), plainLine(stands.String()+remark)
	b := badge{Title: joinSome(label+": "+message, note), Colour: badgeColours[stands.Verdict()]}
	if letters := []rune(label); len(letters) > maxLabel {
		label = string(letters[:maxLabel-1]) + "…"
	}
	for _, text := range []string{label, message} {
		width := textWidth(text)
		b.Texts = append(b.Texts, badgeText{text, b.Width + padding, width})
		b.Split, b.Width = b.Width, b.Width+width+2*padding
	}
	return execute("badge.svg", b)
}

// plainLine leaves only characters that XML allows, on one line.
func plainLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
}

// textWidth is a guess for 11px Verdana. The badge stretches the text to it.
func textWidth(text string) (width int) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;()-/fijlrt", r):
			width += 4
		case r > unicode.MaxLatin1 || strings.ContainsRune("mwMW", r):
			width += 10
		default:
			width += 7
		}
	}
	return width
}
