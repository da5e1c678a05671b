package slurm

import (
	"strings"
	"time"

	"github.com/trace/trace/ingest/internal/accounting"
	"github.com/trace/trace/internal/lazy"
)

// A span is the bytes of a line that a column takes, in what sacct prints without --parsable2.
type span struct{ from, to int }

func (s span) of(line string) string {
	return strings.TrimSpace(line[min(s.from, len(line)):min(s.to, len(line))])
}

func (s span) isFilledBy(text string) bool { return len(text) == s.to-s.from }

func isRule(line string) bool { return strings.Contains(line, "--") && strings.Trim(line, "- ") == "" }

// parseFixedHeader returns the layout of a row of names above a rule of dashes, or nil if they are not sacct's.
func parseFixedHeader(header, rule string) *layout {
	var spans []span
	var names []string
	at := 0
	for dashes := range strings.SplitSeq(rule, " ") {
		if s := (span{at, at + len(dashes)}); dashes != "" {
			spans, names = append(spans, s), append(names, wholeName(s.of(header), s))
		}
		at += len(dashes) + 1
	}
	l := newLayout(names, "")
	if l.has.count(jobID) < 2 || l.isOtherTable() {
		return nil
	}
	l.spans = spans
	return l
}

// wholeName mends a name that sacct has cut to its column's width, such as TimelimitR.
func wholeName(name string, s span) string {
	_, isWhole := fieldsByKey[strings.ToLower(name)]
	couldBeAnother := len(name) < 6
	for _, other := range []string{"TRESUsageIn", "ReservationId"} {
		couldBeAnother = couldBeAnother || strings.HasPrefix(other, name)
	}
	if isWhole || couldBeAnother || !s.isFilledBy(name) {
		return name
	}
	for _, whole := range fieldNames {
		if strings.HasPrefix(whole, name) {
			return whole
		}
	}
	return name
}

var upToMinutes = lazy.Regexp(`^\d+-\d\d:\d\d`)

// slice reads a line of fixed-width columns. sacct ends a value that does not fit with a plus.
// noteCut is told of each field that lost something by that, but can do without.
func (l *layout) slice(line string, into *record, noteCut func(field)) error {
	*into = record{}
	for i, s := range l.spans {
		f, text := l.fields[i], s.of(line)
		if s.to < len(line) && line[s.to] != ' ' {
			return accounting.Badf("the line does not keep to the columns of the header, at %s; run sacct again with --parsable2", l.names[i])
		}
		isCut := s.isFilledBy(text) && strings.HasSuffix(text, "+")
		if f.isInstant() { // these are cut without a mark
			isCut = s.isFilledBy(text) && len(text) < len(time.DateTime) && !IsBlank(text) && strings.ContainsAny(text, "-:")
		}
		switch {
		case !isCut || f == unread || f == state:
		case (f == jobID || f == jobIDRaw) && strings.ContainsAny(text, ".["): // a step or a range
		case (f == timelimit || f == timelimitRaw) && strings.HasPrefix(text, "Part"): // Partition_Limit
			text = ""
		case f == timelimit && upToMinutes().MatchString(text): // a limit has no seconds
			text = upToMinutes().FindString(text) + ":00"
		case f == nodeList && strings.HasPrefix(text, "None"):
			text = noNodes
		case f == jobName:
		case f >= user && f <= reservation:
			noteCut(f)
		case f >= nodeList && f <= usageInTotal && f != reqMem:
			noteCut(f)
			text = ""
		default:
			return accounting.Badf("%s is cut short, to %q; run sacct again with --parsable2, or with a wider column, as in --format %[1]s%%30", l.names[i], text)
		}
		into[f] = strings.ToValidUTF8(text, "") // the cut may be inside a letter
	}
	return nil
}
