package slurm

import (
	"strings"

	"github.com/trace/trace/ingest/internal/accounting"
	"github.com/trace/trace/ingest/internal/value"
)

// sort puts cells into a record's fields. If there are too many, it tries each way in which the
// columns that may hold the delimiter could hold the surplus, and wants all that make sense to agree.
func (l *layout) sort(cells []string, into *record) error {
	if len(cells) == len(l.fields) {
		*into = record{}
		for i, f := range l.fields {
			into[f] = strings.TrimSpace(cells[i])
		}
		return nil
	}
	if len(cells) < len(l.fields) {
		return accounting.Badf("the line has %d columns, not %d", len(cells), len(l.fields))
	}
	search := alignment{layout: l, steps: 100_000}
	search.from(0, cells)
	if search.readings != 1 || search.steps < 0 {
		return accounting.Badf("the line has %d columns, not %d: a name or comment has a %q in it, and it is not clear which; "+
			"run sacct again with a --delimiter that no text has, such as --delimiter='<|>'", len(cells), len(l.fields), l.delimiter)
	}
	*into = search.found
	return nil
}

// An alignment is a search for the ways to fit surplus cells into a layout.
type alignment struct {
	layout        *layout
	record, found record
	readings      int // that disagree
	steps         int
}

func (a *alignment) from(column int, cells []string) {
	l := a.layout
	if column == len(l.fields) {
		// NCPUS and AllocCPUS are two names for one value.
		if len(cells) == 0 && (!l.has[nCPUs] || !l.has[allocCPUs] || a.record[nCPUs] == a.record[allocCPUs]) {
			a.accept()
		}
		return
	}
	most := 1
	if l.mayHoldDelimiter(column) {
		most += len(cells) - (len(l.fields) - column)
	}
	for n := 1; n <= most && a.readings < 2; n++ {
		a.steps--
		if a.steps < 0 {
			return
		}
		text := strings.TrimSpace(strings.Join(cells[:n], l.delimiter))
		if f := l.fields[column]; f.couldBe(text) {
			a.record[f] = text
			a.from(column+1, cells[n:])
		}
	}
}

func (l *layout) mayHoldDelimiter(column int) bool {
	if f := l.fields[column]; l.delimiter == "," && (f.isTRES() || f == nodeList) {
		return true
	}
	// Of two unread texts side by side, it does not matter which has the surplus.
	isUnreadText := func(column int) bool { return l.free[column] && l.fields[column] == unread }
	return l.free[column] && !(column > 0 && isUnreadText(column-1) && isUnreadText(column))
}

// accept counts a reading. Readings that differ only in the constraints and the command line are
// one, in which those are as long as they can be: a bar is far more likely there than in a comment.
func (a *alignment) accept() {
	this, before := a.record, a.found
	longer := len(this[submitLine]) > len(before[submitLine])
	if featureList().MatchString(this[constraints]) != featureList().MatchString(before[constraints]) {
		longer = featureList().MatchString(this[constraints])
	} else if len(this[constraints]) != len(before[constraints]) {
		longer = len(this[constraints]) > len(before[constraints])
	}
	for _, f := range []field{unread, constraints, submitLine} {
		this[f], before[f] = "", ""
	}
	if a.readings == 0 || this != before {
		a.readings, a.found = a.readings+1, a.record
	} else if longer {
		a.found = a.record
	}
}

// couldBe reports whether text has the look of the field's values.
func (f field) couldBe(text string) bool {
	startsWithDigit := text != "" && value.IsDigits(text[:1])
	switch {
	case f == jobID || f == jobIDRaw:
		return startsWithDigit
	case f == state:
		return len(text) > 3 && !startsWithDigit && text[:3] == strings.ToUpper(text[:3])
	case f.isTRES():
		return text == "" || couldBeTRES(text)
	case f == nodeList:
		return !strings.Contains(text, "=") && strings.Count(text, "[") == strings.Count(text, "]")
	case f.isInstant():
		return startsWithDigit && len(text) >= 9 || text != "" && IsBlank(text)
	case f >= elapsed && f <= suspended:
		return startsWithDigit && strings.Count(text, ":") == 2 && !strings.Contains(text, "T") || IsBlank(text)
	case f >= totalCPU && f <= systemCPU:
		return startsWithDigit && strings.Contains(text, ":") || IsBlank(text)
	case f > systemCPU || f == uid || f == gid:
		_, _, isNumber := value.Scaled(text)
		return isNumber || IsBlank(text)
	}
	return true
}

// couldBeTRES wants each item to be a pair, and no resource to come twice.
func couldBeTRES(list string) bool {
	seen := map[string]bool{}
	for item := range strings.SplitSeq(list, ",") {
		name, _, isPair := strings.Cut(item, "=")
		if !isPair || seen[name] {
			return false
		}
		seen[name] = true
	}
	return true
}
