package schedules

import (
	"fmt"
	"slices"

	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/internal/usage"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/table"
)

// A detailTable is a table that breaks the summary down.
type detailTable struct {
	name, title string
	needs       string // "clusters", "machines", "nodes", "watts", "its replay" for one that only some replays have, or "" for any platform
	build       func([]*schedule.Schedule) *table.Table
}

var detailTables = []detailTable{
	{"classes", "Single-cluster and co-allocated jobs", "clusters", spanningResults},
	{"components", "Jobs by number of components", "clusters", componentResults},
	{"sizes", "Jobs by size", "", sizeResults},
	{"queues", "Jobs by the queue they waited in", "", queueResults},
	{"clusters", "Use of each cluster", "clusters", clusterResults},
	{"idle", "Why processors were idle", "clusters", idleCapacity},
	{"users", "Jobs by user", "", userResults},
	{"groups", "Jobs by group", "", groupResults},
	{"fairness", "Fairness among users", "", fairnessAmongUsers},
	{"partitions", "Replayed and recorded waits by partition", "", partitionResults},
	{"outcomes", "What became of the jobs", "", outcomeResults},
	{"resources", "Use of each resource", "machines", resourceResults},
	{"priorities", "Jobs by priority", "", priorityResults},
	{"nodes", "Use of each partition's nodes", "nodes", nodeResults},
	{"energy", "Energy by state", "watts", energyResults},
	{"workflows", "What became of each workflow", "its replay", workflowResults},
	{"schedulers", "What each scheduler did", "its replay", schedulerResults},
	{"locality", "How near tasks ran to their input", "its replay", localityResults},
	{"sharing", "How processors were shared in time", "its replay", sharingResults},
	{"threads", "What each thread got", "its replay", threadResults},
}

// DetailNames returns the names that [Detail] takes.
func DetailNames() []string {
	var names []string
	for _, d := range detailTables {
		names = append(names, d.name)
	}
	return names
}

// DetailNamesFor returns those of [DetailNames] that have a meaning on a platform.
func DetailNamesFor(p platform.Platform) []string {
	var names []string
	for _, d := range detailTables {
		if d.suits(p) && d.needs != "its replay" {
			names = append(names, d.name)
		}
	}
	return names
}

func (d detailTable) suits(p platform.Platform) bool {
	switch d.needs {
	case "its replay":
		return true
	case "nodes":
		return p.HasNodes()
	case "watts":
		return p.Site != nil && p.Site.Power != nil
	}
	return d.needs == "" || (d.needs == "machines") == (len(p.Machines) > 0)
}

// Detail returns one of the tables that break down the summary.
func Detail(name string, schedules []*schedule.Schedule) (*table.Table, error) {
	return namedDetail(name, schedules, compareRuns(schedules))
}

func namedDetail(name string, schedules []*schedule.Schedule, runs []comparedRun) (*table.Table, error) {
	at := slices.Index(DetailNames(), name)
	if at < 0 {
		return nil, fmt.Errorf("there is no table %q; %s", name, nearest.Hint(name, DetailNames()))
	}
	d := detailTables[at]
	if slices.ContainsFunc(schedules, func(s *schedule.Schedule) bool { return !d.suits(s.Platform) }) {
		if d.needs == "watts" {
			return nil, fmt.Errorf("the table %s is for a platform of known watts; give --power idle=95,busy=190", name)
		}
		return nil, fmt.Errorf("the table %s is for a platform of %s", name, d.needs)
	}
	t := d.build(schedules)
	t.Name, t.Title = d.name, d.title
	t.Notes, t.Warnings = append(conditionNotes(runs), t.Notes...), append(replayWarnings(runs), t.Warnings...)
	return t, nil
}

// ReplayTables returns the summary, and the details that are asked for or that the schedules call for.
func ReplayTables(schedules []*schedule.Schedule, name string, all bool) ([]*table.Table, error) {
	if names := append([]string{"summary"}, DetailNames()...); name != "" && !slices.Contains(names, name) {
		return nil, usage.Errorf("there is no table %q; %s", name, nearest.Hint(name, names))
	}
	runs := compareRuns(schedules)
	tables := []*table.Table{summaryTable(runs)}
	names := detailsWanted(schedules, name, all)
	if name == "" {
		names = append(names, detailsOfRuns(schedules, all)...)
	}
	for _, name := range names {
		detail, err := namedDetail(name, schedules, runs)
		if err != nil {
			return nil, usage.Mark(err)
		}
		tables = append(tables, detail)
	}
	return tables, nil
}

func detailsWanted(schedules []*schedule.Schedule, name string, all bool) []string {
	switch {
	case slices.Contains(DetailNames(), name):
		return []string{name}
	case len(schedules) == 0:
		return nil
	case all:
		return DetailNamesFor(schedules[0].Platform)
	case name != "":
		return nil
	case onMachines(schedules[0]):
		return []string{"resources", "priorities"}
	case schedules[0].Platform.HasNodes() && len(schedules[0].Platform.Site.Partitions) == 0:
		return []string{"nodes"}
	case schedules[0].Platform.HasNodes():
		return []string{"partitions", "nodes"}
	case slices.ContainsFunc(schedules, modelsASite):
		return []string{"partitions"}
	}
	return nil
}

// detailsOfRuns returns the tables that only some replays have.
func detailsOfRuns(schedules []*schedule.Schedule, all bool) (names []string) {
	if slices.ContainsFunc(schedules, hasFewWorkflows) || all && slices.ContainsFunc(schedules, hasWorkflows) {
		names = append(names, "workflows")
	}
	if slices.ContainsFunc(schedules, hasSchedulers) {
		names = append(names, "schedulers")
	}
	if slices.ContainsFunc(schedules, hasLocality) {
		names = append(names, "locality")
	}
	if slices.ContainsFunc(schedules, hasTallies) {
		names = append(names, "sharing")
	}
	if all && slices.ContainsFunc(schedules, hasThreads) {
		names = append(names, "threads")
	}
	return names
}

// modelsASite reports whether a policy has priority weights as a site would set them, and the log
// has waits to hold its own against.
func modelsASite(s *schedule.Schedule) bool {
	return s.Key("order") == "multifactor" && s.Load == 0 && slices.ContainsFunc(s.Jobs.RecordedWait, func(wait schedule.Time) bool { return wait >= 0 })
}

// A detailRow is a row of any detail table, which belongs to one schedule.
type detailRow interface{ of() *schedule.Schedule }

// inSchedule makes a row type that embeds it a detailRow.
type inSchedule struct{ s *schedule.Schedule }

func (r inSchedule) of() *schedule.Schedule { return r.s }

// detailOf returns a table of each schedule's rows, with the fields after the policy and load.
func detailOf[R detailRow](schedules []*schedule.Schedule, rowsOf func(*schedule.Schedule) []R, fields ...table.Field[R]) *table.Table {
	var rows []R
	for _, s := range schedules {
		rows = append(rows, rowsOf(s)...)
	}
	return table.From("", "", rows, append(runFields(rows, R.of), fields...)...)
}
