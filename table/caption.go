package table

import (
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

var (
	flagName = lazy.Regexp(`(^|[ (])--([a-z])`)
	// conditions is the note that states the platform and the seed, with whatever else held for every row.
	conditions = lazy.Regexp(`(?i)\bplatform .*; seed `)
	// bookkeeping is a note that counts what was done with the log's jobs, or names a command to run.
	bookkeeping = lazy.Regexp(`(?i)(^|: )(excluded|rejected|substituted): |\b(see|run|with) trace [a-z]+`)
)

// caption sorts what a table says into the sentences that belong under it in a paper, and the remarks
// that are for its author: warnings, advice about flags, and bookkeeping.
func (v *view) caption() (sentences, remarks []string) {
	sentences = []string{v.title}
	for _, note := range v.notes {
		switch {
		case conditions().MatchString(note):
			sentences = append(sentences, flagName().ReplaceAllString(note, "$1$2"))
		case flagName().MatchString(note) || bookkeeping().MatchString(note):
			remarks = append(remarks, note)
		default:
			sentences = append(sentences, note)
		}
	}
	if v.hasIntervals() && !slices.ContainsFunc(sentences, func(s string) bool { return strings.Contains(s, "95%") }) {
		sentences = append(sentences, "Intervals are at 95% confidence.")
	}
	for _, warning := range v.warnings {
		remarks = append(remarks, "Warning: "+warning)
	}
	return each(append(sentences, v.legend...), punctuated), remarks
}

func (v *view) hasIntervals() bool {
	return slices.ContainsFunc(v.columns, func(c viewColumn) bool {
		return c.values.isNumeric() && slices.ContainsFunc(c.cells, func(c cell) bool { return strings.Contains(c.text, plusMinus) })
	})
}

// punctuated gives a sentence a full stop, unless it has an ending of its own.
func punctuated(sentence string) string {
	if strings.TrimRight(sentence, ".?!…") != sentence {
		return sentence
	}
	return sentence + "."
}
