package slurm

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/lazy"
)

// freeText are the columns that users fill, which sacct prints without any escaping.
var freeText = []string{
	"jobname", "submitline", "constraints", "comment", "admincomment", "systemcomment", "workdir", "container", "extra", "stdin", "stdout", "stderr",
}

var fieldsByKey = func() map[string]field {
	byKey := map[string]field{}
	for f := unread + 1; f < fieldCount; f++ {
		byKey[strings.ToLower(fieldNames[f])] = f
	}
	return byKey
}()

// A layout is the columns of a dump.
type layout struct {
	names  []string
	fields []field
	free   []bool
	has    fieldSet

	delimiter string
	trailing  bool   // every line ends in the delimiter, as with -p
	quoted    bool   // a spreadsheet may have been at it
	spans     []span // set instead of a delimiter if the columns have fixed widths
}

func newLayout(names []string, delimiter string) *layout {
	l := &layout{delimiter: delimiter, quoted: len(delimiter) == 1 && (delimiter != "|" || strings.HasPrefix(names[0], `"`))}
	l.trailing = delimiter != "" && strings.TrimSpace(names[len(names)-1]) == ""
	if l.trailing {
		names = names[:len(names)-1]
	}
	for _, name := range names {
		name, _, _ = strings.Cut(strings.Trim(name, `" `), "%") // --format takes a width there
		key := delimited.Key(name)
		f := fieldsByKey[key]
		l.names, l.fields, l.free = append(l.names, name), append(l.fields, f), append(l.free, slices.Contains(freeText, key))
		l.has[f] = f != unread
	}
	return l
}

// NamesFields reports whether the names are those that sacct's --format takes.
func NamesFields(names []string) bool {
	if len(names) == 0 {
		return false
	}
	l := newLayout(names, "|")
	return l.has.count(jobID) > 0 && !l.isOtherTable()
}

// isOtherTable reports whether a column that sacct does not have holds what a job needs, as
// start_time would. Read as sacct's, the table would lose it.
func (l *layout) isOtherTable() bool {
	for i, name := range l.names {
		key := delimited.Key(name)
		if l.fields[i] != unread {
			continue
		}
		if strings.Contains(key, "runtime") || strings.Contains(key, "procs") && l.has.count(nCPUs) == 0 {
			return true
		}
		for _, f := range []field{submit, start, end, elapsed} {
			word := strings.ToLower(fieldNames[f])
			if !l.has[f] && (strings.HasPrefix(key, word) || strings.HasSuffix(key, word)) {
				return true
			}
		}
	}
	return false
}

// looksSaved reports whether the names are sacct's beyond doubt, for a table that does not have its bars.
func (l *layout) looksSaved() bool {
	hasTimes := l.has[submit] || l.has[start] || l.has[elapsed] || l.has[elapsedRaw]
	hasOwnNames := l.has.count(elapsed) >= 2 || slices.Contains(l.names, fieldNames[jobID]) && l.has.count(elapsed) == 1
	return l.has.count(jobID) >= 4 && hasTimes && hasOwnNames && !l.isOtherTable()
}

// isSpelledBySacct reports whether every name that is read has sacct's own capitals.
func (l *layout) isSpelledBySacct() bool {
	for i, f := range l.fields {
		if f != unread && l.names[i] != fieldNames[f] {
			return false
		}
	}
	return true
}

// betweenNames finds a delimiter that was chosen with sacct's --delimiter, such as ^|^.
var betweenNames = lazy.Regexp(`[^\w"%\s]+`)

// parseHeader returns the layout that line declares, or nil if it is no header of sacct's.
func parseHeader(line, delimiter string) *layout {
	for _, candidate := range []string{delimiter, betweenNames().FindString(line), "|", ",", ";", "\t"} {
		if candidate == "" || !strings.Contains(line, candidate) {
			continue
		}
		l := newLayout(strings.Split(line, candidate), candidate)
		known, isOwn := l.has.count(jobID), candidate == delimiter || strings.Contains(candidate, "|")
		if isOwn && known >= 2 && 2*known >= min(len(l.fields), 12) && !l.isOtherTable() || l.looksSaved() {
			return l
		}
	}
	return nil
}

func (l *layout) split(line string) []string {
	cells := strings.Split(line, l.delimiter)
	if l.quoted && strings.Contains(line, `"`) {
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma = rune(l.delimiter[0])
		if unquoted, err := quoted.Read(); err == nil {
			cells = unquoted
		}
	}
	if last := len(cells) - 1; l.trailing && last >= len(l.fields) && strings.TrimSpace(cells[last]) == "" {
		return cells[:last]
	}
	return cells
}
