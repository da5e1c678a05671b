package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

var numerals = lazy.Regexp(`[0-9.]+( jobs?)?`)

// formOf returns a sentence without its numbers.
func formOf(text string) string { return numerals().ReplaceAllString(text, "") }

// maxVariants is how many sentences that differ only in their numbers are each given.
const maxVariants = 4

// A runMessage is a sentence, and the rows whose runs say it.
type runMessage struct {
	text string
	rows []*row
}

// qualified is the sentence, with an aside unless all the runs say it.
func (m *runMessage) qualified(aside string) string {
	if slices.ContainsFunc(m.rows, func(w *row) bool { return w.said[m.text] < w.done }) {
		return withAside(m.text, aside)
	}
	return m.text
}

// fromRuns returns what the points' runs have to say. Numbers are given only for the points
// that they are true of.
func (r *Results) fromRuns(said func(*row) []string, aside string) []string {
	var sentences []string
	for _, variants := range r.messagesByForm(said) {
		if len(variants) <= maxVariants {
			for _, v := range variants {
				sentences = append(sentences, r.scope(v.rows)+v.qualified(aside))
			}
			continue
		}
		var rows []*row
		for _, v := range variants {
			rows = append(rows, v.rows...)
		}
		example := "in one run of " + r.st.Name(rows[0].point) + "; the numbers differ elsewhere"
		sentences = append(sentences, r.scope(rows)+withAside(variants[0].text, example))
	}
	return sentences
}

// messagesByForm groups the sentences that differ only in their numbers.
func (r *Results) messagesByForm(said func(*row) []string) [][]*runMessage {
	var forms [][]*runMessage
	formIndex := map[string]int{}
	byText := map[string]*runMessage{}
	for _, w := range r.rows {
		for _, text := range said(w) {
			if byText[text] == nil {
				byText[text] = &runMessage{text: text}
				form := formOf(text)
				if _, seen := formIndex[form]; !seen {
					formIndex[form] = len(forms)
					forms = append(forms, nil)
				}
				forms[formIndex[form]] = append(forms[formIndex[form]], byText[text])
			}
			byText[text].rows = append(byText[text].rows, w)
		}
	}
	return forms
}

func withAside(sentence, aside string) string {
	body := strings.TrimSuffix(sentence, ".")
	return body + " (" + aside + ")" + sentence[len(body):]
}

// scope names some of the rows, as the beginning of a sentence. It is empty for all of them.
func (r *Results) scope(some []*row) string {
	if len(some) >= len(r.rows) {
		return ""
	}
	for axis, a := range r.st.Axes {
		labels := distinct(some, func(w *row) string { return r.st.Label(w.point, axis) })
		others := func(w *row) bool { return !slices.Contains(labels, r.st.Label(w.point, axis)) }
		if len(labels) <= 4 && len(slices.DeleteFunc(slices.Clone(r.rows), others)) == len(some) {
			return fmt.Sprintf("%s=%s: ", a.Name, strings.Join(labels, " or "))
		}
	}
	if len(some) == 1 {
		return r.st.Name(some[0].point) + ": "
	}
	return fmt.Sprintf("%d of %d points, such as %s: ", len(some), len(r.rows), r.st.Name(some[0].point))
}
