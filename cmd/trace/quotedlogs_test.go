package main

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/trace/trace/ingest"
	"github.com/trace/trace/internal/prose"
	"github.com/trace/trace/internal/testenv"
	"github.com/trace/trace/workload"
)

func TestQuotedValidations(t *testing.T) {
	page := pageQuoting(t, "validate.md")
	for _, site := range recordedSites {
		all := printedBy(t, append(site.validation(t), "--table", "validation")...).where("group=all")
		page.hasRow(grouped(all.number("recorded_mean_wait"), 0), grouped(all.number("mean_wait"), 0), grouped(all.number("rank_correlation"), 2))
	}
}

func TestQuotedCalibrations(t *testing.T) {
	page := pageQuoting(t, "validate.md")
	for _, log := range []string{"KTH", "CTC", "Curie", "HPC2N", "DAS-2", "Ross", "RICC"} {
		judged := printedBy(t, "calibrate", archiveLog(t, log), "-o", t.TempDir(), "--table", "calibration").where("part=judged")
		cells := []string{log, grouped(judged.where("policy=easy").number("recorded_mean_wait"), 0)}
		for _, policy := range []string{"easy", "calibrated"} {
			for _, wait := range []string{"mean_wait", "p95_wait"} {
				row := judged.where("policy=" + policy)
				cells = append(cells, grouped(row.number(wait)/row.number("recorded_"+wait), 2))
			}
		}
		page.hasRow(cells...)
	}
}

func TestQuotedSearches(t *testing.T) {
	page := pageQuoting(t, "tune.md")
	for _, log := range []string{"KTH", "CTC", "Curie", "RICC", "HPC2N", "Ross", "Thunder"} {
		found := printedBy(t, "tune", archiveLog(t, log), "--require", "max_wait <= 1.25 * baseline.max_wait", "-o", filepath.Join(t.TempDir(), "best.toml"))
		slowdown := func(role string) string { return grouped(found.where("role="+role).number("mean_bounded_slowdown"), 1) }
		ratio := found.where("role=tuned").number("max_wait") / found.where("role=baseline").number("max_wait")
		longest := grouped(ratio, 2)
		if math.IsNaN(ratio) {
			longest = "No job waits"
		} else if ratio > 1.25 {
			longest = "**" + longest + "**"
		}
		page.hasRow(log, slowdown("baseline"), slowdown("tuned"), slowdown("best preset"), longest)
	}
}

func TestQuotedAdaptivePolicies(t *testing.T) {
	page := pageQuoting(t, "adaptive.md")
	file, dir := newStudy(t, string(mustRead(t, filepath.Join(testenv.Root(t), "docs", "adaptive.toml"))))
	for log := range archiveLogs {
		if err := os.Symlink(archiveLog(t, log), filepath.Join(filepath.Dir(file), archiveLogs[log]+".swf.gz")); err != nil {
			t.Fatal(err)
		}
	}
	results := printedBy(t, "study", "run", file, "-o", dir)
	orders := []string{"easy:order=sjf", "qlearn", "anomaly", "classes"}
	for log := range archiveLogs {
		of := results.where("workload=" + log)
		page.hasRow(changesFromEASY(of, log, "mean_bounded_slowdown", 1, append(orders, "qlearn:epsilon=1", "portfolio"))...)
		page.hasRow(changesFromEASY(of, log, "mean_wait", 1, append(orders, "portfolio"))...)
		page.hasRow(changesFromEASY(of, log, "max_wait", 3600, append(orders, "portfolio"))...)
	}

	mustWrite(t, file, bytes.Replace(mustRead(t, file), []byte(`baseline = "easy"`), []byte(`baseline = "qlearn:epsilon=1"`), 1))
	portfolio := printedBy(t, "study", "run", file, "-o", dir).where("policy=portfolio")
	var wins, losses []string
	for _, log := range slices.Sorted(maps.Keys(archiveLogs)) {
		row := portfolio.where("workload=" + log)
		if change, interval := row.number("mean_bounded_slowdown_diff"), row.number("mean_bounded_slowdown_diff_ci95"); change < -interval {
			wins = append(wins, log)
		} else if change > interval {
			losses = append(losses, log)
		}
	}
	page.says("`portfolio` beats it on %s, and loses on %s.", prose.List(wins), prose.List(losses))
}

// changesFromEASY returns a row of adaptive.md: EASY's value in some unit, and the change under fcfs and each order.
func changesFromEASY(results printedTable, log, metric string, unit float64, orders []string) []string {
	base := results.where("policy=easy").number(metric)
	cells := []string{log, grouped(base/unit, max(0, 2-int(math.Log10(base/unit))))}
	for _, policy := range append([]string{"fcfs"}, orders...) {
		row := results.where("policy=" + policy)
		if row.text("saturated") == "true" {
			cells = append(cells, "saturated")
			continue
		}
		change, interval := 100*row.number(metric+"_diff")/base, 100*row.number(metric+"_diff_ci95")/base
		cell := grouped(math.Abs(change), 0) + " ± " + grouped(interval, 0)
		switch {
		case math.Round(change) == 0:
		case change < 0:
			cell = "−" + cell
		case change > interval && policy != "fcfs":
			cell = "**+" + cell + "**"
		default:
			cell = "+" + cell
		}
		cells = append(cells, cell)
	}
	return cells
}

func TestQuotedTrainedQTables(t *testing.T) {
	page := pageQuoting(t, "adaptive.md")
	cells := []string{"Trained, against the control"}
	for _, log := range []string{"KTH", "CTC", "Curie", "HPC2N", "RICC", "Ross", "Thunder"} {
		dir := t.TempDir()
		in := func(name string) string { return filepath.Join(dir, name) }
		middle := fmt.Sprintf("%.0fd", printedBy(t, "analyze", archiveLog(t, log)).number("span_days")/2)
		trace(t, "transform", archiveLog(t, log), "--align-sites", "--until", middle, "-o", in("first.parquet"))
		trace(t, "transform", archiveLog(t, log), "--align-sites", "--since", middle, "-o", in("second.parquet"))
		policy := "qlearn"
		for i := range 21 {
			table := in(fmt.Sprintf("q%d.toml", i))
			trace(t, "replay", in("first.parquet"), "--policy", policy, "--seed", strconv.Itoa(i+1), "--save-qtable", table)
			policy = "qlearn:qtable=" + table
		}
		mustWrite(t, in("study.toml"), []byte(`workload = "second.parquet"
replications = 10
baseline = "control"
sweep.policy = [{ name = "control", policy = "qlearn:epsilon=1" }, { name = "trained", policy = "qlearn:qtable=q20.toml:alpha=0:epsilon=0" }]`))
		results := printedBy(t, "study", "run", in("study.toml"), "-o", in("out"))
		percent, trained := 100/results.where("policy=control").number("mean_bounded_slowdown"), results.where("policy=trained")
		change := fmt.Sprintf("%+.0f ± %.0f", percent*trained.number("mean_bounded_slowdown_diff"), percent*trained.number("mean_bounded_slowdown_diff_ci95"))
		cells = append(cells, strings.NewReplacer("+0 ", "0 ", "-0 ", "0 ", "-", "−").Replace(change))
	}
	page.hasRow(cells...)
}

func TestQuotedSchedulersOfGooglesCell(t *testing.T) {
	page := pageQuoting(t, "machines.md")
	google, dir := testenv.Shared(t, "data/google2011"), t.TempDir()
	tasks, cell, saved := filepath.Join(dir, "tasks.parquet"), filepath.Join(dir, "cell.toml"), filepath.Join(dir, "schedule.parquet")
	trace(t, "ingest", google, "--level", "task", "-o", tasks)
	trace(t, "ingest", google, "--level", "machines", "-o", cell)
	summary := printedBy(t, "replay", tasks, "--clusters", cell, "--scale", "1.2", "--policy", "kubernetes,borg,mesos", "-o", saved)
	production := printedBy(t, "analyze", saved, "--table", "priorities").where("priority=9")
	cpu := printedBy(t, "analyze", saved, "--table", "resources").where("resource=cpu")
	for _, row := range []struct {
		name     string
		from     printedTable
		column   string
		decimals int
	}{
		{"Mean wait (s)", summary, "mean_wait", 1},
		{"Mean wait at priority 9, production (s)", production, "mean_wait", 1},
		{"Mean response (s)", summary, "mean_response", 0},
		{"Evictions", summary, "evictions", 0},
		{"CPU in use", summary, "gross_utilization", 3},
		{"CPU in use for work that was kept", summary, "net_utilization", 3},
		{"CPU stranded", cpu, "stranded", 3},
	} {
		cells := []string{row.name}
		for _, policy := range []string{"kubernetes", "borg", "mesos"} {
			cells = append(cells, grouped(row.from.where("policy="+policy).number(row.column), row.decimals))
		}
		page.hasRow(cells...)
	}
	unscaled := printedBy(t, "replay", tasks, "--clusters", cell, "--policy", "mesos")
	page.says("replays %s attempts on 12,477 machines, and warns that the offered load is %.2f", grouped(unscaled.number("completed"), 0), unscaled.number("offered_load"))
}

func TestQuotedBacklogsOfKTH(t *testing.T) {
	page := pageQuoting(t, "results.md")
	file, dir := newStudy(t, fmt.Sprintf("workload = %q\nslices = '15d'\nreplay.policy = 'easy'\n", archiveLog(t, "KTH")))
	runs := printedBy(t, "study", "run", file, "-o", dir, "--table", "runs").where("saturated=false")
	behind := 0
	for _, slice := range runs.sortedBy("final_backlog") {
		if slice.number("final_backlog") > 0.02 {
			behind++
		}
	}
	page.says("%d of the %d slices of 15 days of the KTH log end with a `final_backlog` above 2%%, and none is saturated", behind, len(runs.rows))
}

func TestQuotedTraitsOfDAS2(t *testing.T) {
	page := pageQuoting(t, "recipes.md")
	log, err := ingest.Open([]string{archiveLog(t, "DAS-2")}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var works []float64
	var long, longWork float64
	for job, err := range workload.Jobs(log) {
		if err != nil {
			t.Fatal(err)
		}
		work := job.RunTime.Value * job.Procs.Value
		works = append(works, work)
		if job.RunTime.Value > 15*60 {
			long, longWork = long+1, longWork+work
		}
	}
	slices.Sort(works)
	percent := 100 / floats.Sum(works)
	page.says("Ten jobs hold %.0f%% of its work**, and the %.0f%% that run for over 15 minutes hold %.0f%%",
		percent*floats.Sum(works[len(works)-10:]), 100*long/float64(len(works)), percent*longWork)
	summary := printedBy(t, "analyze", archiveLog(t, "DAS-2"))
	page.says("It has %s jobs of %s users, on 64 processors at a load of %.2f", grouped(summary.number("jobs"), 0), summary.text("users"), summary.number("offered_load"))
}
