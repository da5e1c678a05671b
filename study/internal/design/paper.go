package design

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/plots"
	"github.com/trace/trace/plots/figures"
	"github.com/trace/trace/table"
)

// maxExhibits is the most figures and tables that a study file may describe.
const maxExhibits = 100

// A Paper is the figures and tables that a study file describes.
type Paper struct {
	Figures []Figure
	Tables  []Table
}

// An Exhibit is what a figure and a table have in common.
type Exhibit struct {
	Name          string // of its file, without the extension
	Line          int    // in the study file
	Where         []string
	ShowSaturated bool
}

// A Figure has the flags of trace plot curves.
type Figure struct {
	Exhibit
	Caption       string // on the report's page
	Width, Height string
	Title         *string // nil says which settings the figure shows
	Spec          figures.Spec
}

// A Table has the flags of trace study report.
type Table struct {
	Exhibit
	Source        string // results, break_even or runs
	Rows, Columns []string
	Metric        string
	Presentation  table.Presentation
	Best          *bool // nil leaves it to the style
}

// ParsePaper reads only the figures and tables of a study file.
func ParsePaper(name, text string) (Paper, error) {
	root, err := parseTree(name, text)
	if err != nil {
		return Paper{}, err
	}
	d := &Design{name: name}
	for _, n := range root.items {
		if isExhibit(n) {
			if err := d.readExhibits(n); err != nil {
				return Paper{}, err
			}
		}
	}
	return d.Paper, nil
}

func isExhibit(n *node) bool {
	return slices.Contains([]string{"figure", "figures", "table", "tables"}, n.name())
}

// exhibitKeys sets each key of a figure or a table from its values.
type exhibitKeys map[string]func(values []string) error

func (d *Design) readExhibits(entries *node) error {
	kind := strings.TrimSuffix(entries.name(), "s")
	for _, entry := range entries.values() {
		if entry.kind != tableKind {
			return d.errorf(entry.line, "a %s is a table of keys; write [[%[1]s]]", kind)
		}
		if len(d.Paper.Figures)+len(d.Paper.Tables) == maxExhibits {
			return d.errorf(entry.line, "a study describes at most %d figures and tables", maxExhibits)
		}
		read := d.readTable
		if kind == "figure" {
			read = d.readFigure
		}
		if err := read(entry); err != nil {
			return err
		}
	}
	return nil
}

func (d *Design) readFigure(entry *node) error {
	f := Figure{Exhibit: Exhibit{Name: fmt.Sprint("figure-", len(d.Paper.Figures)+1)}, Spec: figures.Spec{Kind: "curves"}}
	s := &f.Spec
	keys := exhibitKeys{
		"caption": one(&f.Caption), "width": one(&f.Width), "height": one(&f.Height),
		"x": one(&s.X), "y": names(&s.Y), "series": names(&s.Series), "dash": names(&s.Dash), "facet": names(&s.Facets),
		"scales": one(&s.Scales), "legend": one(&s.Legend), "rename": texts(&s.Renames),
		"title": func(values []string) error {
			f.Title = new("")
			return one(f.Title)(values)
		},
	}
	for prefix, axis := range map[string]*figures.Axis{"x": &s.XAxis, "y": &s.YAxis} {
		keys[prefix+"label"], keys[prefix+"lim"] = texts(&axis.Labels), texts(&axis.Limits)
		keys[prefix+"scale"], keys[prefix+"line"] = texts(&axis.Scales), texts(&axis.Lines)
	}
	if err := d.readExhibit(entry, &f.Exhibit, keys); err != nil {
		return err
	}
	if _, err := new(plots.Theme).Style(f.Width, f.Height); err != nil {
		return d.errorf(entry.line, "%w", err)
	}
	d.Paper.Figures = append(d.Paper.Figures, f)
	return nil
}

func (d *Design) readTable(entry *node) error {
	t := Table{Exhibit: Exhibit{Name: fmt.Sprint("table-", len(d.Paper.Tables)+1)}, Source: "results"}
	keys := exhibitKeys{"table": one(&t.Source), "rows": names(&t.Rows), "columns": names(&t.Columns), "metric": one(&t.Metric)}
	for _, flag := range []string{"show-rows", "show-columns", "across", "relative-to", "better", "rename", "number-format", "caption", "label"} {
		keys[flag] = func(values []string) error { return t.Presentation.Set(flag, values...) }
	}
	keys["bold-best"] = func(values []string) error {
		t.Best = new(false)
		return truth(t.Best)(values)
	}
	if err := d.readExhibit(entry, &t.Exhibit, keys); err != nil {
		return err
	}
	if sources := []string{"results", "break_even", "runs"}; !slices.Contains(sources, t.Source) {
		return d.errorf(entry.line, "there is no table %q; %s", t.Source, nearest.Hint(t.Source, sources))
	}
	if t.Presentation.Label == "" {
		t.Presentation.Label = "tab:" + strings.ReplaceAll(t.Name, "_", "-")
	}
	d.Paper.Tables = append(d.Paper.Tables, t)
	return nil
}

func (d *Design) readExhibit(entry *node, e *Exhibit, keys exhibitKeys) error {
	e.Line = entry.line
	keys["name"], keys["where"], keys["show-saturated"] = one(&e.Name), texts(&e.Where), truth(&e.ShowSaturated)
	for _, n := range entry.items {
		set := keys[n.name()]
		if set == nil {
			return d.errorf(n.line, "[[%s]] has no key %q; %s", entry.key, n.key, nearest.Hint(n.name(), slices.Sorted(maps.Keys(keys))))
		}
		var values []string
		for _, value := range n.values() {
			if value.kind != scalarKind {
				return d.errorf(n.line, "a value of %s is a text, a number, true or false", n.key)
			}
			values = append(values, value.text)
		}
		if err := set(values); err != nil {
			return d.errorf(n.line, "%s: %w", n.key, err)
		}
	}
	return d.checkExhibitName(*e)
}

var fileName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$`)

// checkExhibitName ignores letter case, as some file systems do.
func (d *Design) checkExhibitName(e Exhibit) error {
	taken := []string{"results", "runs", "pivot", "break_even", "report"}
	for _, f := range d.Paper.Figures {
		taken = append(taken, strings.ToLower(f.Name))
	}
	for _, t := range d.Paper.Tables {
		taken = append(taken, strings.ToLower(t.Name))
	}
	switch {
	case !fileName().MatchString(e.Name):
		return d.errorf(e.Line, "%q cannot name a file; use letters, digits, - and _, and no extension", e.Name)
	case slices.Contains(taken, strings.ToLower(e.Name)):
		return d.errorf(e.Line, "the folder has another file called %s; choose another name", e.Name)
	}
	return nil
}

func one(field *string) func([]string) error {
	return func(values []string) error {
		if len(values) != 1 {
			return errors.New("it takes one value")
		}
		*field = strings.TrimSpace(values[0])
		return nil
	}
}

func texts(field *[]string) func([]string) error {
	return func(values []string) error {
		*field = values
		return nil
	}
}

// names takes a list, or a text with commas as the flag does.
func names(field *[]string) func([]string) error {
	return func(values []string) error {
		*field = strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
		return nil
	}
}

func truth(field *bool) func([]string) error {
	return func(values []string) (err error) {
		*field, err = strconv.ParseBool(strings.Join(values, ","))
		if err != nil {
			return errors.New("it must be true or false")
		}
		return nil
	}
}
