package design

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// An Axis is one thing that a study varies, and a column of its results.
type Axis struct {
	Name    string
	Levels  []Level
	Numeric bool // every label is a number

	section string
	line    int
	swept   bool // it is in [sweep], and not a list among the fixed settings
}

// A Level is one value of an axis: a single setting, or a named case of several.
type Level struct {
	Label    string
	settings []setting
}

func (d *Design) readSweep(section string, sweep *node) error {
	if sweep.kind != tableKind {
		return d.errorf(sweep.line, "sweep is a table; write [sweep]")
	}
	for _, n := range sweep.items {
		if section == "" && n.kind == tableKind && slices.Contains(sections, n.name()) {
			if err := d.readSweep(n.name(), n); err != nil {
				return err
			}
			continue
		}
		if n.name() == "workloads" {
			n.key = "workload"
		}
		if err := d.addAxis(section, n); err != nil {
			return err
		}
		d.Axes[len(d.Axes)-1].swept = true
	}
	return nil
}

var columnName = lazy.Regexp(`^[a-z][a-z0-9_-]*$`)

// addAxis takes in a list of values. Its key may be any name if they are all cases.
func (d *Design) addAxis(section string, n *node) error {
	axis := Axis{Name: strings.ToLower(n.key), section: section, line: n.line, Numeric: true}
	k, unknown := d.lookUp(section, n)
	labels := map[string]bool{}
	for i, value := range splitLevels(k, n) {
		level := Level{}
		err := unknown
		if value.kind == tableKind && n.kind == listKind {
			level, err = d.caseOf(section, value, fmt.Sprint(axis.Name, " ", i+1))
		} else if unknown == nil {
			level, err = d.levelOf(k, value)
		}
		if err != nil {
			return err
		} else if labels[level.Label] {
			return d.errorf(value.line, "%s has %q twice", n.key, level.Label)
		}
		labels[level.Label] = true
		axis.Levels = append(axis.Levels, level)
		axis.Numeric = axis.Numeric && level.Label == numeral(level.Label) && isNumber(level.Label)
	}
	if len(axis.Levels) == 0 {
		return d.errorf(n.line, "%s has no values", n.key)
	} else if !columnName().MatchString(axis.Name) {
		return d.errorf(n.line, "%q cannot name a column; use letters, digits, - and _", n.key)
	}
	d.Axes = append(d.Axes, axis)
	return nil
}

// splitLevels returns a key's values. Policies and loads may also be separated by commas, as in their flags.
func splitLevels(k key, n *node) []*node {
	var values []*node
	for _, value := range n.values() {
		if value.kind != scalarKind || !takesList(k) {
			values = append(values, value)
			continue
		}
		for text := range strings.SplitSeq(value.text, ",") {
			values = append(values, &node{key: value.key, line: value.line, text: text})
		}
	}
	return values
}

func (d *Design) levelOf(k key, value *node) (Level, error) {
	s, err := d.settingOf(k, value)
	label := strings.TrimSpace(s.text)
	if load, err := parsePositive(label); err == nil && k.name == "load" { // 70% is drawn at 0.7
		label = strconv.FormatFloat(load, 'g', 15, 64)
	}
	return Level{numeral(label), []setting{s}}, err
}

func isNumber(text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	return err == nil && math.Abs(x) < 1<<53
}

// numeral spells a number in one way, so that 0.50 and 0.5 are seen to be the same.
func numeral(text string) string {
	if x, _ := strconv.ParseFloat(text, 64); isNumber(text) {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return text
}

// caseOf reads a table of settings. Without a name, it is called after its workload, or as unnamed says.
func (d *Design) caseOf(section string, entry *node, unnamed string) (level Level, err error) {
	several := func(_ string, n *node) error {
		return d.errorf(n.line, "%s takes one value here; to try several, move it to [sweep]", n.key)
	}
	for _, n := range entry.items {
		if n.name() == "name" && n.kind == scalarKind {
			level.Label = strings.TrimSpace(n.text)
			continue
		}
		level.settings, err = d.appendSettings(level.settings, section, n, several)
		if err != nil {
			return level, err
		}
		if n.name() == "workload" {
			unnamed = n.text
		}
	}
	level.Label = cmp.Or(level.Label, unnamed)
	return level, nil
}

func (a *Axis) sets(name string) bool {
	return slices.ContainsFunc(a.Levels, func(l Level) bool {
		return slices.ContainsFunc(l.settings, func(s setting) bool { return s.name == name })
	})
}

// resolveAxes lets the sweep override a list among the fixed settings, gives the results a column
// for the policy, and makes sure that no label is at odds with what runs.
func (d *Design) resolveAxes() error {
	all := slices.Clone(d.Axes)
	d.Axes = slices.DeleteFunc(d.Axes, func(a Axis) bool {
		return !a.swept && a.Name != "workload" && slices.ContainsFunc(all, func(b Axis) bool { return b.swept && b.Name == a.Name })
	})
	if !slices.ContainsFunc(d.Axes, func(a Axis) bool { return a.sets("policy") || a.Name == "policy" }) {
		d.addOnlyPolicy()
	}
	d.addUnchangedBaseline()
	if err := d.refuseOverlaps(); err != nil {
		return err
	}
	seen := map[string]bool{}
	for i := range d.Axes {
		a := &d.Axes[i]
		if a.section != "" && slices.ContainsFunc(all, func(b Axis) bool { return b.Name == a.Name && b.section != a.section && b.swept == a.swept }) {
			a.Name = a.section + "_" + a.Name
		}
		if seen[canonical(a.Name)] {
			return d.errorf(a.line, "%s is swept twice", a.Name)
		}
		seen[canonical(a.Name)] = true
	}
	return nil
}

func (d *Design) addOnlyPolicy() {
	k, _ := d.lookUp("", &node{key: "policy"})
	only := setting{key: k, text: "fcfs"}
	for _, s := range d.fixed {
		if s.name == "policy" {
			only = s
		}
	}
	d.Axes = append(d.Axes, Axis{Name: "policy", Levels: []Level{{strings.TrimSpace(only.text), []setting{only}}}})
}

// addUnchangedBaseline makes a sweep of changes one of differences from the platform as it is, unless
// the study names another baseline.
func (d *Design) addUnchangedBaseline() {
	const unchanged = "none"
	at := slices.IndexFunc(d.Axes, func(a Axis) bool { return a.Name == "change" })
	if at < 0 || d.baseline != "" && !strings.EqualFold(d.baseline, unchanged) {
		return
	}
	axis := &d.Axes[at]
	level := slices.IndexFunc(axis.Levels, func(l Level) bool { return strings.EqualFold(l.Label, unchanged) })
	if level < 0 {
		axis.Levels, axis.Numeric = slices.Insert(axis.Levels, 0, Level{Label: unchanged}), false
	}
	d.baseline, d.Baseline = "", &Place{at, max(level, 0)}
}

func (d *Design) refuseOverlaps() error {
	owners := map[[2]string]int{}
	for i, axis := range d.Axes {
		for _, level := range axis.Levels {
			for _, s := range level.settings {
				target := s.target()
				if owner, taken := owners[target]; taken && owner != i && s.set != nil {
					return d.errorf(s.line, "%s is set by both %s and %s; keep one", target[1], d.Axes[owner].Name, axis.Name)
				}
				owners[target] = i
			}
		}
	}
	return nil
}

// target returns the section and the name of what a setting decides.
func (s setting) target() [2]string {
	switch s.name {
	case "load": // of the four keys of that name, only one can have its way
		return [2]string{"", s.name}
	case "set", "change", "power":
		name, _, _ := strings.Cut(s.text, "=")
		return [2]string{s.section, canonical(name)}
	}
	return [2]string{s.section, s.name}
}
