package mapping

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/lazy"
)

// A guess is a kind of name that tables give to a target. People follow a suggestion without
// checking it, so every word of a name must fit: ProcId is no count of processors.
type guess struct {
	target string
	name   *regexp.Regexp
	fits   func(t *trial, b *Binding) bool // the values
}

// named matches the names that have one of the main words, and apart from it only the others.
func named(main, others string) *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf("^(%s)*(%s)(%[1]s|%[2]s)*$", others, main))
}

// guesses are in the order of the suggestion. Of a target's rows, the first that finds a column counts.
var guesses = sync.OnceValue(func() []guess {
	const (
		when    = "job|time|timestamp|stamp|date|datetime|at|on|ts|t|unix|epoch|utc|current|actual"
		span    = "job|time|actual|real|used|resources|wall|clock|remote"
		asked   = "req|request|requested|required"
		counter = "n|nb|no|num|number|of|count"
		held    = counter + "|job|total"
		given   = "alloc|allocated|assigned|granted"
		cpus    = "v?cpus|procs|processors|cores|slots|(" + counter + ")(cpu|proc|core)|(cpu|proc|processor|core|slot)(" + counter + ")"
		gpus    = "gpus|(" + counter + ")gpu|gpu(" + counter + ")"
		nodes   = "nodes|hosts|(" + counter + ")node|node(" + counter + ")"
		label   = "job|name|id|hash|genid"
	)
	with := func(words, noun string) string { // both words, in either order
		return fmt.Sprintf("(%s)(%s)*(%s)|(%[3]s)(%[1]s)", words, held, noun)
	}
	return []guess{
		{"submit", named("submit|submitted|submission|subtime|arrival|arrive|arrived|(en)?queued(at|on|timestamp|date)", when), (*trial).isInstant},
		{"submit", regexp.MustCompile("^(en)?queued$"), (*trial).isRising},
		{"submit", named("(en)?queued?|qdate|qtime|ctime|create|created|creation", when), (*trial).isDate},
		{Start, named("start|started|starting|begin|began", when), (*trial).isInstant},
		{End, named("end|ended|ending|finish|finished", when), (*trial).isInstant},
		{End, named("completion|completed|stop|stopped", when), (*trial).isDate},
		{"run_time", named("run(ning)?time|exec(ution)?time|servicetime|duration|elapsed|wall(clock)?(time)?used|usedwall", span), (*trial).isRunTime},
		{"wait", named("wait|waited|waiting|queue?ingdelay|queuedelay", "job|time|queue|queued"), (*trial).isWait},
		{"requested_time", named("(time|wall|clock)(limit|"+asked+")|("+asked+"|max|estimated?)(time|wall|run|duration)", "job|time|wall|clock|run|user"), (*trial).isLimit},
		{"requested_time", named("wall", "time|clock"), (*trial).isAboveRunTime},
		{"procs", named(with(given, cpus), held), (*trial).isCount},
		{"procs", named(cpus, held), (*trial).isCount},
		{"procs", named(with("used", cpus), held), (*trial).isCount},
		{"requested_procs", named(with(asked, cpus+"|cpu"), held), (*trial).isCount},
		{"nodes", named(nodes, held+"|used|"+given), (*trial).isCount},
		{"gpus", named(gpus, held+"|"+given), (*trial).isCount},
		{"user", named("user|owner|uid|login", label), (*trial).isLabel},
		{"group", named("group|gid", label), (*trial).isLabel},
		{"account", named("account|project", label), (*trial).isLabel},
		{"queue", named("queuename", "job"), (*trial).isLabel},
		{"status", named("state|status|outcome|result", "job|final"), (*trial).isStatus},
		{"job_id", regexp.MustCompile("^(id|jid|idjob|job(no|num|number))$"), (*trial).isLabel},
		{"depends_on", named("dependencies|deps|parents|predecessors", "job|ids"), (*trial).isIDs},
	}
})

// A trial is a suggestion in the making.
type trial struct {
	header []string
	sample Sample
	bound  Bindings // with the suggested ones so far
	pairs  []string
	notes  []string
}

// Candidates returns the columns that [Suggest] needs a sample of.
func Candidates(header []string, bs Bindings) []int {
	columns := bs.Doubtful()
	for _, g := range guesses() {
		columns = append(columns, g.candidates(header, bs).Columns()...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (g guess) candidates(header []string, bs Bindings) (found Bindings) {
	t := targetNamed(g.target)
	for _, at := range bs.Unread(header) {
		if key, _ := t.Quantity.splitUnit(header[at]); g.name.MatchString(key) {
			b := Binding{Target: t, Columns: []int{at}, Scale: 1}
			b.takeUnitOf(header[at])
			found = append(found, b)
		}
	}
	return found
}

// Suggest returns a --map for the columns that bs leaves unread, and any remarks on it. It names a
// column only if both its name and its values fit, and no other column's do. What a replay needs
// and is not found gets a question mark.
func Suggest(header []string, bs Bindings, s Sample) (flag string, notes []string) {
	t := &trial{header: header, sample: s, bound: slices.Clone(bs)}
	contested := map[string]bool{}
	for _, g := range guesses() {
		if t.bound.has(g.target) || contested[g.target] {
			continue
		}
		var found Bindings
		for _, b := range g.candidates(header, t.bound) {
			if g.fits(t, &b) {
				found = append(found, b)
			}
		}
		if len(found) == 1 {
			t.add(found[0])
		} else if len(found) > 1 {
			contested[g.target] = true
			t.notes = append(t.notes, fmt.Sprintf("%s could be %q or %q", g.target, t.nameOf(&found[0]), t.nameOf(&found[1])))
		}
	}
	t.takeRequestForHeld()
	for _, target := range t.bound.Missing() {
		t.pairs = append(t.pairs, target+"=?")
	}
	return fmt.Sprintf("--map '%s'", strings.ReplaceAll(strings.Join(t.pairs, ","), "'", `'\''`)), t.notes
}

var (
	processorWords = lazy.Regexp("cpu|core|proc|slot")
	noCountWords   = lazy.Regexp("(id|time|hours|seconds)$")
)

// takeRequestForHeld lets the requested processors be those held, unless another column could say.
func (t *trial) takeRequestForHeld() {
	request := t.bound.Find("requested_procs")
	couldSay := func(at int) bool {
		key := delimited.Key(t.header[at])
		return processorWords().MatchString(key) && !noCountWords().MatchString(key)
	}
	if request != nil && !t.bound.has("procs") && !slices.ContainsFunc(t.bound.Unread(t.header), couldSay) {
		held := *request
		held.Target = targetNamed("procs")
		t.add(held)
	}
}

func (t *trial) nameOf(b *Binding) string { return t.header[b.Columns[0]] }

func (t *trial) add(b Binding) {
	pair := b.Name + "=" + strings.ReplaceAll(t.nameOf(&b), ",", " ") // a comma would end the pair
	if b.Scale != 1 {
		pair += ":" + b.Unit
	}
	t.bound, t.pairs = append(t.bound, b), append(t.pairs, pair)
}

// isInstant also gives the binding its unit, if its numbers are Unix times in a finer one than seconds.
func (t *trial) isInstant(b *Binding) bool {
	column := b.Columns[0]
	if !t.sample.all(column, func(c Cell) bool { return c.Kind == Number || c.Kind == Date }) {
		return false
	}
	if unit := t.sample.unixUnit(column); unit != "" && b.Unit == "" {
		b.Unit, b.Scale = unit, timeUnits[unit]
	}
	inOrder := func(earlier, later *Binding) bool {
		first, second := t.sample.seconds(earlier), t.sample.seconds(later)
		known, holds := compare(first, second, func(a, b float64) bool { return a == 0 || b == 0 || a <= b && isRecent(a) == isRecent(b) })
		return holds || !known
	}
	order := []string{"submit", Start, End}
	at := slices.Index(order, b.Name)
	return !slices.ContainsFunc(order[:at], func(other string) bool { return !inOrder(t.bound.Find(other), b) }) &&
		!slices.ContainsFunc(order[at+1:], func(other string) bool { return !inOrder(b, t.bound.Find(other)) })
}

// isRising is for a name that may also be that of the wait, which does not rise from row to row.
func (t *trial) isRising(b *Binding) bool {
	values := t.sample.seconds(b)
	return len(values) > 0 && values[0] == 0 && slices.IsSorted(values) && (len(values) == 1 || values[1] > 0) && t.isInstant(b)
}

// isDate is for names such as queued_time and completion_time, which tables also give to durations.
func (t *trial) isDate(b *Binding) bool {
	return t.isInstant(b) && t.sample.some(b.Columns[0], func(c Cell) bool { return c.Kind == Date || isRecent(c.Value*b.Scale) })
}

func (t *trial) isDuration(b *Binding) bool {
	return t.sample.all(b.Columns[0], func(c Cell) bool { return c.Kind == Spelled || c.Kind == Number }) &&
		!t.sample.allSet(b.Columns[0], func(v float64) bool { return v*b.Scale > 1e8 })
}

func (t *trial) isRunTime(b *Binding) bool { return t.isElapsed(b, Start, End) }
func (t *trial) isWait(b *Binding) bool    { return t.isElapsed(b, "submit", Start) }

// isElapsed wants a duration to agree with the two instants, if the table has them.
func (t *trial) isElapsed(b *Binding, from, to string) bool {
	if !t.isDuration(b) {
		return false
	}
	if t.bound.has(from) && t.bound.has(to) {
		_, agrees := compare(t.sample.seconds(b), t.sample.elapsed(t.bound, from, to), b.Agrees)
		return agrees
	}
	submit := t.bound.Find("submit")
	if submit != nil && submit.Scale != 1 { // then bare numbers need not be seconds
		return t.hasUnit(b)
	}
	return true
}

// hasUnit asks the user for a unit that the table does not state.
func (t *trial) hasUnit(b *Binding) bool {
	if !t.sample.hasUnit(b) {
		t.notes = append(t.notes, fmt.Sprintf("%s may be %q, whose unit the table does not state", b.Name, t.nameOf(b)))
	}
	return t.sample.hasUnit(b)
}

func (t *trial) runTimes() series {
	if t.bound.has("run_time") {
		return t.sample.seconds(t.bound.Find("run_time"))
	}
	return t.sample.elapsed(t.bound, Start, End)
}

// isLimit wants a unit, since Slurm's limits are in minutes and others' in seconds.
func (t *trial) isLimit(b *Binding) bool { return t.isDuration(b) && t.hasUnit(b) }

// isAboveRunTime is for a wall time, which is the limit in some tables and the run time in others.
func (t *trial) isAboveRunTime(b *Binding) bool {
	walls, runs := t.sample.seconds(b), t.runTimes()
	_, same := compare(walls, runs, b.Agrees)
	_, above := compare(walls, runs, func(wall, run float64) bool { return run <= wall+300 })
	return above && !same && t.isLimit(b)
}

func (t *trial) isCount(b *Binding) bool {
	column := b.Columns[0]
	return t.sample.allSet(column, func(v float64) bool { return v == math.Trunc(v) && v < 1e8 })
}

func (t *trial) isLabel(b *Binding) bool {
	return t.sample.all(b.Columns[0], func(c Cell) bool { return c.Kind != Date && !(c.Kind == Number && c.Value != math.Trunc(c.Value)) })
}

func (t *trial) isStatus(b *Binding) bool {
	return t.sample.some(b.Columns[0], func(c Cell) bool { return c.Kind == StatusWord })
}

func (t *trial) isIDs(b *Binding) bool {
	return t.bound.has("job_id") && t.sample.all(b.Columns[0], func(c Cell) bool {
		return c.Kind == NumberList || c.Kind == Number && c.Value == math.Trunc(c.Value)
	})
}
