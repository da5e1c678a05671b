package schedules

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/table"
)

const joulesPerKWh = 3.6e6

// The states that draw power.
const (
	busyState = iota
	idleState
	shutdownState
	offState
	bootState
)

var stateNames = [...]string{"busy", "idle", "shutdown", "off", "boot"}

// A draw is some nodes, or processors of a plain cluster, in one state for a time. A draw that is not
// idle comes with one of negative units and watts, which takes them off the idle ones.
type draw struct {
	state        int
	from, to     schedule.Time
	units, watts float64
}

// A powerMeter reads draws off a schedule, from its first submit to its last end.
type powerMeter struct {
	s        *schedule.Schedule
	site     *platform.Site
	from, to schedule.Time
	present  []span // by node, when it is installed
	yield    func(draw) bool
	stopped  bool
}

type span struct{ from, to schedule.Time }

func hasPower(s *schedule.Schedule) bool {
	return s.Platform.Site != nil && s.Platform.Site.Power != nil
}

func energySpan(s *schedule.Schedule) span {
	all := span{schedule.Never, schedule.Unknown}
	for row, submit := range s.Jobs.Submit {
		if s.Outcome(row) != schedule.Excluded {
			all = span{min(all.from, submit), max(all.to, submit, s.End[row])}
		}
	}
	return all
}

func drawsOf(s *schedule.Schedule) iter.Seq[draw] {
	return func(yield func(draw) bool) {
		all := energySpan(s)
		m := &powerMeter{s: s, site: s.Platform.Site, from: all.from, to: all.to, yield: yield}
		if s.Platform.HasNodes() {
			m.addNodes()
		} else {
			m.addProcessors()
		}
		for _, sleep := range s.Sleeps {
			m.addSleep(sleep)
		}
	}
}

func (m *powerMeter) add(state int, during span, units, watts float64) {
	from, to := max(during.from, m.from), min(during.to, m.to)
	if from < to && !m.stopped {
		m.stopped = !m.yield(draw{state, from, to, units, watts})
	}
}

// replace adds a draw of units that would otherwise draw idleWatts.
func (m *powerMeter) replace(state int, during span, units, watts, idleWatts float64) {
	m.add(state, during, units, watts)
	m.add(idleState, during, -units, -idleWatts)
}

// busyShare returns how much of the difference between busy and idle a job's piece draws.
func (m *powerMeter) busyShare(row, piece int) float64 {
	rate := 1.0
	if len(m.s.Pieces[row]) > 0 && m.site.Power.Cap > 0 { // only a cap changes a running job's frequency
		rate = m.s.Progress(row)[piece].Rate
	}
	return m.site.Power.BusyShare(cmp.Or(m.site.Power.Speed, 1) * rate)
}

func (m *powerMeter) addProcessors() {
	w := m.site.WattsOf(0)
	for i, cluster := range m.s.Platform.Clusters {
		procs := float64(cluster.Procs)
		m.add(idleState, span{m.from, m.to}, procs, procs*w.Idle)
		for _, e := range m.site.Calendar {
			if (e.Kind == platform.Added || e.Kind == platform.Retired) && (e.Cluster == "" || e.Cluster == m.s.Platform.ClusterName(i)) {
				absent := float64(cmp.Or(e.Procs, cluster.Procs))
				m.add(idleState, awaySpan(e), -absent, -absent*w.Idle)
			}
		}
	}
	piece, lastRow := 0, -1
	for row, run := range m.s.Runs() {
		piece++
		if row != lastRow {
			piece, lastRow = 0, row
		}
		procs := float64(m.s.Jobs.Size[row])
		m.replace(busyState, span{run.Start, run.End}, procs, procs*(w.Idle+(w.Busy-w.Idle)*m.busyShare(row, piece)), procs*w.Idle)
	}
}

// awaySpan returns when an event of the calendar takes its nodes or processors away.
func awaySpan(e platform.Event) span {
	from, to := schedule.TimeOf(e.From.Seconds), schedule.TimeOf(e.To.Seconds)
	switch e.Kind {
	case platform.Added:
		return span{schedule.Unknown, from}
	case platform.Retired:
		return span{from, schedule.Never}
	}
	return span{from, to}
}

// addNodes counts a node from when it is added until it is retired, or its last job ends after that.
func (m *powerMeter) addNodes() {
	layout := m.s.Layout()
	m.present = slices.Repeat([]span{{m.from, m.to}}, len(layout.Hosts))
	for i, e := range m.site.Calendar {
		for _, node := range layout.Events[i] {
			if p := &m.present[node]; e.Kind == platform.Added {
				p.from = max(p.from, awaySpan(e).to)
			} else if e.Kind == platform.Retired {
				p.to = min(p.to, awaySpan(e).from)
			}
		}
	}
	watts := make([]platform.Watts, len(m.site.Nodes))
	for group := range watts {
		watts[group] = m.site.WattsOf(group)
	}
	for run := range nodeRuns(m.s) {
		var nodes, idle, above float64
		for _, part := range run.Parts {
			group := layout.Group[part.Node]
			share := float64(part.CPUs) / float64(m.site.Nodes[group].CPUs)
			nodes, idle, above = nodes+share, idle+share*watts[group].Idle, above+share*(watts[group].Busy-watts[group].Idle)
			m.present[part.Node].to = max(m.present[part.Node].to, run.to)
		}
		m.replace(busyState, run.span, nodes, idle+above*m.busyShare(run.row, run.piece), idle)
	}
	for node, present := range m.present {
		m.add(idleState, present, 1, watts[layout.Group[node]].Idle)
	}
}

func (m *powerMeter) addSleep(sleep schedule.Sleep) {
	p := m.site.Power
	off, up := sleep.From+schedule.TimeOf(p.ShutdownTime), sleep.Wake
	if up != schedule.Never {
		up += schedule.TimeOf(p.BootTime)
	}
	add := func(units float64, w platform.Watts, until schedule.Time) {
		m.replace(shutdownState, span{sleep.From, min(off, until)}, units, units*w.Shutdown, units*w.Idle)
		m.replace(offState, span{off, min(sleep.Wake, until)}, units, units*w.Off, units*w.Idle)
		m.replace(bootState, span{sleep.Wake, min(up, until)}, units, units*w.Boot, units*w.Idle)
	}
	if m.present == nil {
		add(float64(sleep.Count), m.site.WattsOf(0), schedule.Never)
		return
	}
	for node := sleep.Unit; node < sleep.Unit+sleep.Count; node++ {
		add(1, m.site.WattsOf(int(m.s.Layout().Group[node])), m.present[node].to)
	}
}

// energyUse is what one state, or all of them, came to.
type energyUse struct {
	inSchedule
	state                       string
	hours, kWh, carbon, cost    float64 // carbon is in kg
	share, meanWatts, peakWatts float64
}

// energyOf returns the use of all states together, and then of each. It is unknown without watts.
func energyOf(s *schedule.Schedule) []energyUse {
	unknown := math.NaN()
	if !hasPower(s) {
		return []energyUse{{inSchedule{s}, "all", unknown, unknown, unknown, unknown, unknown, unknown, unknown}}
	}
	over, p := energySpan(s), s.Platform.Site.Power
	carbon, price := newTariff(p.Carbon, s, over), newTariff(p.Price, s, over)
	uses := make([]energyUse, 1+len(stateNames))
	for i, state := range slices.Concat([]string{"all"}, stateNames[:]) {
		uses[i] = energyUse{inSchedule: inSchedule{s}, state: state, carbon: carbon.over(over.from, over.from), cost: price.over(over.from, over.from)}
	}
	for d := range drawsOf(s) {
		seconds, grams, money := (d.to - d.from).Seconds(), carbon.over(d.from, d.to), price.over(d.from, d.to)
		for _, use := range [...]*energyUse{&uses[0], &uses[1+d.state]} {
			use.hours += d.units * seconds / 3600
			use.kWh += d.watts * seconds / joulesPerKWh
			use.carbon += d.watts * grams / joulesPerKWh / 1000
			use.cost += d.watts * money / joulesPerKWh
		}
	}
	for i := range uses {
		use := &uses[i]
		use.share, use.meanWatts, use.peakWatts = quotient(use.kWh, uses[0].kWh), quotient(use.kWh*joulesPerKWh, (over.to-over.from).Seconds()), unknown
	}
	return uses
}

func peakWatts(s *schedule.Schedule) (peak float64) {
	type step struct {
		at    schedule.Time
		watts float64
	}
	var steps []step
	for d := range drawsOf(s) {
		steps = append(steps, step{d.from, d.watts}, step{d.to, -d.watts})
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.watts, b.watts)) })
	watts := 0.0
	for _, step := range steps {
		watts += step.watts
		peak = max(peak, watts)
	}
	return peak
}

// energyFields returns the columns of energy, and those of carbon and cost if any row has them.
func energyFields[R any](rows []R, of func(R) energyUse) (fields []table.Field[R]) {
	add := func(name, unit string, value func(energyUse) float64) {
		if slices.ContainsFunc(rows, func(r R) bool { return !math.IsNaN(value(of(r))) }) {
			fields = append(fields, table.NumberField(name, unit, func(r R) float64 { return value(of(r)) }))
		}
	}
	add("energy_kwh", "kWh", func(u energyUse) float64 { return u.kWh })
	add("carbon_kg", "kg", func(u energyUse) float64 { return u.carbon })
	add("energy_cost", "", func(u energyUse) float64 { return u.cost })
	return fields
}

func energyResults(schedules []*schedule.Schedule) *table.Table {
	var rows []energyUse
	var notes sentences
	for _, s := range schedules {
		uses := energyOf(s)
		uses[0].peakWatts = peakWatts(s)
		rows = append(rows, uses[0])
		rows = append(rows, slices.DeleteFunc(uses[1:], func(u energyUse) bool { return u.hours < 1e-9*uses[0].hours })...)
		notes.addOnce("Energy is that from the first submit to the last end, whatever the window. Hours are those of " +
			cmp.Or(textIf(s.Platform.HasNodes(), "nodes; one that is partly busy counts by its CPUs."), "processors."))
		if p := s.Platform.Site.Power; p.DownAfter != nil && p.Idle > p.Off {
			notes.addOnce(fmt.Sprintf("Powering down pays for gaps over %.1f s.", breakEven(s.Platform.Site)))
		}
	}
	t := table.From("", "", rows, slices.Concat(runFields(rows, energyUse.of), []table.Field[energyUse]{
		table.TextField("state", func(u energyUse) string { return u.state }),
		table.NumberField("hours", "h", func(u energyUse) float64 { return u.hours }),
	}, energyFields(rows, func(u energyUse) energyUse { return u }), []table.Field[energyUse]{
		table.NumberField("energy_fraction", "", func(u energyUse) float64 { return u.share }),
		table.NumberField("mean_watts", "W", func(u energyUse) float64 { return u.meanWatts }),
		table.NumberField("peak_watts", "W", func(u energyUse) float64 { return u.peakWatts }),
	})...)
	t.Notes = notes
	return t
}

// breakEven returns the gap between two jobs in which shutting down and booting costs as much as staying idle.
func breakEven(site *platform.Site) float64 {
	p := site.Power
	w := site.WattsOf(len(site.Nodes)) // the site's own
	switching := p.ShutdownTime*(w.Shutdown-w.Off) + p.BootTime*(w.Boot-w.Off)
	return max(switching/(w.Idle-w.Off), p.ShutdownTime+p.BootTime)
}
