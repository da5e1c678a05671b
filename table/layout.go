package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/trace/trace/internal/lazy"
)

// A strip is one printed column: its heading, then its cells.
type strip struct {
	cells      []cell
	flushRight bool
	name       string // of its column
	spanner    string // a heading that it shares with its neighbours
}

var writtenNumber = lazy.Regexp(`^(-?[0-9]+(\.[0-9]+)?)( ± [0-9.]+)?$`)

// textCell takes a text such as "-12 ± 3" for the number that it is.
func textCell(text string) cell {
	parts := writtenNumber().FindStringSubmatch(text)
	if parts == nil {
		return cell{text: text}
	}
	value, err := strconv.ParseFloat(parts[1], 64)
	return cell{text: text, number: err == nil, value: value}
}

// trueMinus returns the text with the sign of a number as type has it.
func (c cell) trueMinus() string {
	if c.number && strings.HasPrefix(c.text, "-") {
		return "−" + c.text[1:]
	}
	return c.text
}

func (s strip) width() int {
	width := 0
	for _, c := range s.cells {
		for line := range strings.SplitSeq(c.text+c.marks, "\n") {
			width = max(width, utf8.RuneCountInString(line))
		}
	}
	return width
}

// folded returns a strip of numbers with its heading on two lines, if that makes it narrower.
func (s strip) folded() strip {
	words, best := strings.Fields(s.cells[0].text), s
	for i := 1; i < len(words) && s.flushRight; i++ {
		option := s
		option.cells = slices.Clone(s.cells)
		option.cells[0].text = strings.Join(words[:i], " ") + "\n" + strings.Join(words[i:], " ")
		if option.width() < best.width() {
			best = option
		}
	}
	return best
}

// A panel is strips of equal length, side by side.
type panel []strip

// panel returns the whole view. With spanners, a pivot's measures are named once, above their columns.
func (v *view) panel(spanners bool) panel {
	return each(v.columns, func(c viewColumn) strip {
		s := strip{cells: append([]cell{{text: c.heading}}, c.cells...), flushRight: c.values.readsAsNumbers(), name: c.values.Name}
		if spanners && c.spanner != "" {
			s.cells[0], s.spanner = textCell(c.level), c.spanner
		}
		return s
	})
}

// A page is the room that a format has, in characters.
type page struct {
	width int
	gap   int  // between strips
	folds bool // whether a heading may take two lines
	turns bool // whether a wide table may be transposed
}

func (p page) widthOf(strips panel) int {
	width := -p.gap
	for _, s := range strips {
		width += s.width() + p.gap
	}
	return width
}

// arrange returns a whole table as one panel if that fits. Otherwise it splits the table, upright or
// transposed, whichever takes fewer panels.
func (p page) arrange(upright panel) []panel {
	if len(upright) == 0 {
		return nil
	}
	if p.widthOf(upright) <= p.width {
		return []panel{upright}
	}
	narrow := upright
	if p.folds {
		narrow = each(upright, strip.folded)
	}
	panels := p.split(narrow, keyStrips(narrow))
	if rows := len(upright[0].cells) - 1; !p.turns || rows == 0 || rows >= len(upright) {
		return panels
	}
	if turned := p.split(transpose(upright), 1); len(turned) < len(panels) {
		return turned
	}
	return panels
}

// arrangeEvenly returns as many panels as arrange, but none with only a few columns left over.
func (p page) arrangeEvenly(upright panel) []panel {
	panels := p.arrange(upright)
	const step = 8
	for len(panels) > 1 && p.width > step {
		p.width -= step
		narrower := p.arrange(upright)
		if len(narrower) != len(panels) {
			break
		}
		panels = narrower
	}
	return panels
}

// readsAsNumbers also holds for texts that are values with their intervals.
func (c *Column) readsAsNumbers() bool {
	return c.Kind != Text || slices.ContainsFunc(c.Texts, func(text string) bool { return strings.Contains(text, plusMinus) })
}

// split deals strips into panels that fit, each of which repeats the first keys of them.
func (p page) split(strips panel, keys int) []panel {
	var panels []panel
	current := slices.Clone(strips[:keys])
	for _, s := range strips[keys:] {
		if len(current) > keys && p.widthOf(current)+p.gap+s.width() > p.width {
			panels, current = append(panels, current), slices.Clone(strips[:keys])
		}
		current = append(current, s)
	}
	return append(panels, current)
}

// keyStrips returns how many leading strips it takes to tell the rows apart. If a few do not, the
// first and any texts after it have to do.
func keyStrips(strips panel) int {
	const most = 4
	for keys := 1; keys <= min(most, len(strips)-1); keys++ {
		seen := map[string]bool{}
		for row := range strips[0].cells {
			seen[strings.Join(each(strips[:keys].row(row), func(c cell) string { return c.text }), "\n")] = true
		}
		if len(seen) == len(strips[0].cells) {
			return keys
		}
	}
	keys := 1
	for keys < min(most, len(strips)-1) && !strips[keys].flushRight {
		keys++
	}
	return keys
}

// transpose makes the first column, which names the rows, the header. A lone row may have no name.
func transpose(upright panel) panel {
	if upright[0].flushRight && len(upright[0].cells) == 2 {
		upright = append(panel{{cells: []cell{{text: "measure"}, {text: "value"}}}}, upright...)
	}
	turned := make(panel, len(upright[0].cells))
	for row := range turned {
		turned[row] = strip{cells: upright.row(row), flushRight: row > 0}
	}
	return turned
}

func (p panel) row(i int) []cell { return each(p, func(s strip) cell { return s.cells[i] }) }

// padded returns the rows, header first, with each cell written out and padded to its strip's width.
func (p panel) padded(write func(cell) string) [][]string {
	rows := make([][]string, len(p[0].cells))
	for _, s := range p {
		texts := each(s.cells, write)
		width := slices.Max(each(texts, utf8.RuneCountInString))
		for i, text := range texts {
			padding := strings.Repeat(" ", width-utf8.RuneCountInString(text))
			if s.flushRight {
				rows[i] = append(rows[i], padding+text)
			} else {
				rows[i] = append(rows[i], text+padding)
			}
		}
	}
	return rows
}
