package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/ingest/internal/accounting"
	"github.com/trace/trace/internal/lazy"
)

// Text says what the user has told about a dump.
type Text struct {
	Columns   []string // for one without a header
	Delimiter string
}

// findHeader returns the layout that the first lines declare, if any, and the lines below it.
func (t Text) findHeader(lines []string) (*layout, []string) {
	for i, line := range lines {
		if i+1 < len(lines) && isRule(lines[i+1]) {
			if l := parseFixedHeader(line, lines[i+1]); l != nil {
				return l, lines[i+2:]
			}
		}
		if l := parseHeader(line, t.Delimiter); l != nil {
			return l, lines[i+1:]
		}
	}
	return nil, lines
}

var (
	startsWithID = lazy.Regexp(`^\s*\d[^\s|;]*\|.*\|.*\|`)
	partOfAnID   = lazy.Regexp(`^\s*\d+([._+]\S*)?\s*$`)
)

// Recognizes reports whether a file is sacct's output. Under a header that another program could
// have written, most of the first records must make sense as sacct's.
func (t Text) Recognizes(head string, clock Clock) bool {
	l, rows := t.findHeader(accounting.FirstLines(head))
	switch {
	case l == nil && len(t.Columns) > 0:
		return NamesFields(t.Columns)
	case l == nil:
		return len(rows) > 0 && startsWithID().MatchString(rows[0])
	case l.spans != nil || l.delimiter == t.Delimiter || strings.Contains(l.delimiter, "|") && l.isSpelledBySacct():
		return true
	}
	sound := 0
	for _, row := range rows {
		var text record
		if l.sort(l.split(row), &text) == nil && makesSense(&text, &l.has, clock) {
			sound++
		}
	}
	return 2*sound >= len(rows)
}

func makesSense(text *record, has *fieldSet, clock Clock) bool {
	id, _ := splitID(text, has, "")
	return (&cells{text: text, has: has, clock: clock}).job(id, new(job)) == nil
}

// A dump is one file of sacct's text, being read.
type dump struct {
	*Reader
	Text
	*layout
	record   record
	header   string // the line that may be the names above a rule
	inTitle  bool   // the header is still to come
	unended  string // a line that a newline inside a text may have broken
	name     string
	lastLine int
}

// ReadText reads what sacct prints, with delimiters or in columns, or a CSV made of that.
func (r *Reader) ReadText(f accounting.File, t Text) error {
	d := &dump{Reader: r, Text: t, layout: r.titled, name: f.Name}
	lines := accounting.FirstLines(f.Head)
	own, _ := t.findHeader(lines)
	d.inTitle = own != nil
	switch delimiter := cmp.Or(t.Delimiter, "|"); {
	case d.inTitle || len(lines) == 0:
	case len(t.Columns) > 0:
		d.layout = newLayout(t.Columns, cmp.Or(t.Delimiter, delimiterOf(lines[0])))
		d.trailing = !slices.ContainsFunc(lines, func(line string) bool { return !strings.HasSuffix(strings.TrimSpace(line), d.delimiter) })
	case d.layout == nil:
		return fmt.Errorf("%s:1: there is no header; if this is the output of sacct --noheader, name its %d columns with --columns, as they were given to --format",
			f.Name, strings.Count(lines[0], delimiter)+1)
	}
	if err := r.log.EachLine(f, d.readLine); err != nil {
		return err
	}
	r.titled = d.layout
	if err := d.endBroken(); err != nil {
		return err
	}
	return r.release()
}

// delimiterOf is for a dump without a header, which a spreadsheet may have saved.
func delimiterOf(line string) string {
	for _, delimiter := range []string{"|", "\t", ";", ","} {
		if strings.Contains(line, delimiter) {
			return delimiter
		}
	}
	return "|"
}

func (d *dump) readLine(line string, number int) error {
	if d.isHeader(line) || d.inTitle || d.layout == nil || strings.Trim(line, " \t"+d.delimiter) == "" {
		return nil
	}
	if d.spans != nil {
		return d.readColumns(line)
	}
	cells := d.split(line)
	if d.unended != "" && (len(cells) < len(d.fields) || d.opensQuote(d.unended)) {
		line = d.unended + " " + line
		d.unended, cells = "", d.split(line)
	} else if err := d.endBroken(); err != nil {
		return err
	}
	switch last := len(d.fields) - 1; {
	case len(cells) == 1 && last > 0 && d.free[last] && d.continueText(d.fields[last], line):
		return nil
	case len(cells) <= last && d.free[len(cells)-1], d.opensQuote(line):
		d.unended, d.lastLine = line, number
		return nil
	}
	if err := d.sort(cells, &d.record); err != nil {
		return err
	}
	return d.add(&d.record, &d.has)
}

// opensQuote reports whether a line of CSV ends inside a quoted cell. No cell of sacct's is as long as a page.
func (d *dump) opensQuote(line string) bool {
	const page = 4096
	return d.quoted && len(line) < page && strings.Count(line, `"`)%2 == 1 && strings.Contains(line, d.delimiter+`"`)
}

// isHeader takes up the layout that a line declares, as the first of several joined dumps or a later one.
func (d *dump) isHeader(line string) bool {
	if !d.inTitle && strings.ContainsAny(line, "0123456789") { // every record has a digit
		return false
	}
	l := parseHeader(line, d.Delimiter)
	if isRule(line) {
		l = parseFixedHeader(d.header, line)
	}
	d.header = line
	if l != nil {
		d.layout, d.inTitle = l, false
	}
	return l != nil || d.layout != nil && d.spans != nil
}

func (d *dump) readColumns(line string) error {
	err := d.slice(line, &d.record, func(f field) {
		outcome := "so they are read as unknown"
		if f <= reservation {
			outcome = "so names that begin alike count as one"
		}
		d.log.Warnf("sacct has cut values of %s short, %s; run it with --parsable2 to get them whole", fieldNames[f], outcome)
	})
	if err != nil {
		return err
	}
	return d.add(&d.record, &d.has)
}

// continueText reports whether a line without a delimiter is more of the text that ended the record before.
func (d *dump) continueText(f field, line string) bool {
	if f != jobName || !d.holding {
		return d.holding
	}
	if partOfAnID().MatchString(line) { // rather a record that is cut short
		return false
	}
	const longestName = 4096
	if len(d.held.Name) < longestName {
		d.held.Name += " " + strings.TrimSpace(line)
	}
	d.continued++
	return true
}

// endBroken gives up on a short line whose rest did not come.
func (d *dump) endBroken() error {
	if d.unended == "" {
		return nil
	}
	fault := d.sort(d.split(d.unended), &d.record)
	if fault == nil {
		fault = d.add(&d.record, &d.has)
	}
	d.unended = ""
	return d.log.At(d.name, d.lastLine, fault)
}
