package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/internal/testenv"
)

// shownFigures names the figure of each study that ready-studies.md shows.
var shownFigures = map[string]string{
	"job-structure": "mean_response", "communication": "mean_response", "local-vs-global": "mean_response", "queue-priorities": "classes",
	"configurations": "mean_response", "max-utilization": "net_utilization", "component-limits": "mean_response",
	"measured-runtimes": "mean_response", "should-we-span": "mean_response", "energy": "energy", "gpu-preemption": "cost", "cpu-schedulers": "p95_wait",
}

func checkShownFigure(t *testing.T, study, dir string) {
	t.Helper()
	trace(t, "study", "report", dir, "--figure-format", "svg")
	drawn := mustRead(t, filepath.Join(dir, shownFigures[study]+".svg"))
	shown := filepath.Join(testenv.Root(t), "docs", "ready-studies", study+".svg")
	if *update {
		mustWrite(t, shown, drawn)
	} else if !bytes.Equal(mustRead(t, shown), drawn) {
		t.Errorf("%s is not what the study draws; run this test with -update, and look at it", shown)
	}
}

// readyStudy runs one and checks its figure. It returns its results and its folder.
func readyStudy(t *testing.T, name string, flags ...string) (results printedTable, dir string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), name+".toml")
	trace(t, append([]string{"study", "new", name, "-o", file}, flags...)...)
	dir = strings.TrimSuffix(file, ".toml")
	results = printedBy(t, "study", "run", file, "-o", dir)
	if shownFigures[name] != "" {
		checkShownFigure(t, name, dir)
	}
	return results, dir
}

// response returns the mean response time of one point, with its interval.
func (p printedTable) response(conditions ...string) string {
	p.t.Helper()
	return p.where(conditions...).interval("mean_response", 0)
}

func breakEven(t *testing.T, dir string, conditions ...string) string {
	row := printedBy(t, "study", "report", dir, "--table", "break_even").where(conditions...)
	return fmt.Sprintf("%.3f (%.3f to %.3f)", row.number("break_even"), row.number("break_even_low"), row.number("break_even_high"))
}

func TestQuotedStudiesOfRequests(t *testing.T) {
	page := pageQuoting(t, "ready-studies.md")

	r, _ := readyStudy(t, "job-structure")
	r = r.where("load=0.65")
	page.says("flexible requests take %s s, unordered ones %s s, whole jobs %s s and ordered ones %s s",
		r.response("policy=flexible"), r.response("policy=unordered"), r.response("policy=total"), r.response("policy=ordered"))

	_, dir := readyStudy(t, "communication")
	page.says("an extension of %s. Splitting only when needed pays up to %s", breakEven(t, dir, "policy=always split"), breakEven(t, dir, "policy=split when needed"))

	r, _ = readyStudy(t, "component-limits")
	r = r.where("load=0.4")
	page.says("`gs` takes %s s with it, against %s s with 16 and %s s with 32",
		r.response("policy=gs", "limit=24"), r.response("policy=gs", "limit=16"), r.response("policy=gs", "limit=32"))
	best := r.sortedBy("mean_response")[0]
	page.says("The best there is `%s` with %s, at %s s", best.text("policy"), best.text("limit"), best.response())

	r, _ = readyStudy(t, "measured-runtimes")
	factor, table := r.where("load=0.55", "spanning=one factor"), r.where("load=0.55", "spanning=from the table")
	page.says("with %s s against %s s", factor.response("limit=8"), factor.response("limit=32"))
	page.says("they take %s s and %s s", table.response("limit=8"), table.response("limit=32"))

	r, dir = readyStudy(t, "should-we-span")
	r = r.where("load=0.6", "extension=1")
	page.says("it takes %s s, against %s s for separate clusters", r.response("policy=pooled"), r.response("policy=separate"))
	page.says("saves a further %s s, and stops paying at an extension of %s",
		r.where("policy=spanning").interval("mean_response_diff", 0), breakEven(t, dir, "policy=spanning", "load=0.6"))
	page.says("it stops at %s", breakEven(t, dir, "policy=spanning", "load=0.75"))
}

func TestQuotedStudiesOfQueues(t *testing.T) {
	page := pageQuoting(t, "ready-studies.md")

	r, _ := readyStudy(t, "local-vs-global")
	even, uneven := r.where("load=0.55", "homes=even homes"), r.where("load=0.55", "homes=40% at one home")
	page.says("by %s s at load 0.55. With 40%% of the jobs at one home the difference there is %s s",
		even.where("policy=ls").interval("mean_response_diff", 0), uneven.where("policy=ls").interval("mean_response_diff", 0))
	page.says("with %s s against the global queue's %s s", even.response("policy=sc"), even.response("policy=gs"))

	r, _ = readyStudy(t, "queue-priorities")
	equal, global := r.where("load=0.55", "policy=eq"), r.where("load=0.55", "policy=gp")
	page.says("from %s s under `eq` to %s s. The others pay with %s s in place of %s s",
		equal.interval("coallocated_mean_response", 0), global.interval("coallocated_mean_response", 0),
		global.interval("single_mean_response", 0), equal.interval("single_mean_response", 0))

	r, _ = readyStudy(t, "configurations")
	r = r.where("load=0.5")
	page.says("one cluster takes %s s, two %s s, four %s s and eight %s s",
		r.response("clusters=128"), r.response("clusters=2x64"), r.response("clusters=4x32"), r.response("clusters=8x16"))

	r, _ = readyStudy(t, "max-utilization")
	small, large, all := r.where("policy=gs", "limit=8"), r.where("policy=gs", "limit=32"), r.sortedBy("net_utilization")
	page.says("One cluster sustains %.2f. Four sustain a net %.2f to %.2f", r.where("policy=sc", "limit=8").number("net_utilization"),
		all[0].number("net_utilization"), all[len(all)-len(r.where("policy=sc").rows)-1].number("net_utilization"))
	page.says("it is %s with a limit of 8 and %s with 32, but the net figures are %.2f and %.2f",
		small.interval("gross_utilization", 3), large.interval("gross_utilization", 3), small.number("net_utilization"), large.number("net_utilization"))
}

func TestQuotedStudiesOfBackfilling(t *testing.T) {
	page := pageQuoting(t, "ready-studies.md")
	const slowdown, gain = "mean_bounded_slowdown", "mean_bounded_slowdown_diff"
	onKTH := func(name string) printedTable {
		results, _ := readyStudy(t, name, "--workload", archiveLog(t, "KTH"))
		return results
	}

	r := onKTH("estimates")
	for estimates, row := range map[string]string{"users": "The users'", "exact": "Exact", "f = 11": "Random, up to 11 times too long"} {
		of := r.where("estimates=" + estimates)
		page.hasRow(row, of.where("policy=easy").interval(slowdown, 0), of.where("policy=conservative").interval(slowdown, 0))
	}

	r = onKTH("predictions")
	page.says("EASY has a mean bounded slowdown of %s", r.where("policy=EASY").interval(slowdown, 1))
	for _, policy := range []string{"EASY+", "EASY-SJBF", "EASY++", "PERFECT++"} {
		page.hasRow(r.where("policy="+policy).interval(gain, 1), policy)
	}

	r = onKTH("learned-predictions")
	for _, best := range r.sortedBy(slowdown) {
		if best.text("predict") != "exact" {
			page.says("`predict=%s` with `correct=%s` and `backfill-order=%s`. Its mean bounded slowdown is %s, against EASY's %s",
				best.text("predict"), best.text("correct"), best.text("backfill-order"), best.interval(slowdown, 1),
				r.where("predict=request", "correct=request", "backfill-order=fcfs").interval(slowdown, 1))
			break
		}
	}

	r = onKTH("queue-orders")
	all := r.sortedBy("mean_wait")
	for _, row := range []printedTable{r.where("order=fcfs", "backfill-order=fcfs"), all[0], all[len(all)-1]} {
		page.hasRow("`"+row.text("order")+"`", "`"+row.text("backfill-order")+"`", grouped(row.number("mean_wait"), 0))
	}

	r = onKTH("learned-orders").where("scenario=backfilling")
	page.says("a mean bounded slowdown of %.0f", r.where("order=fcfs").number(slowdown))
	page.says("F1 lowers that by %s, `sjf` by %s, `unicef` by %s and `wfp3` by %s", r.where("order=f1").interval(gain, 0),
		r.where("order=sjf").interval(gain, 0), r.where("order=unicef").interval(gain, 0), r.where("order=wfp3").interval(gain, 0))
}

func TestQuotedStudiesOfOtherFamilies(t *testing.T) {
	page := pageQuoting(t, "ready-studies.md")

	r, _ := readyStudy(t, "energy")
	saving := func(load string) float64 {
		return 100 * (1 - r.where(load, "down-after=300").number("energy_kwh")/r.where(load, "down-after=86400").number("energy_kwh"))
	}
	page.says("saves %.0f%% of the energy at load 0.2, and %.0f%% at 0.5", saving("load=0.2"), saving("load=0.5"))

	r, _ = readyStudy(t, "gpu-preemption")
	gain := func(policy, cost string) string {
		return r.where("load=0.85", "policy="+policy, "suspend-cost="+cost).interval("mean_response_diff", 0)
	}
	page.says("`easy` takes %s s. `tiresias` saves %s s if suspending is free, and nothing sure (%s s) if it costs 5 minutes",
		r.response("load=0.85", "policy=easy", "suspend-cost=0"), gain("tiresias", "0"), gain("tiresias", "300"))
	page.says("still saves %s s then", gain("las:quantum=10m", "300"))

	r, _ = readyStudy(t, "cpu-schedulers")
	latency := func(policy string) float64 { return 1000 * r.where("policy="+policy).number("p95_wait") }
	page.says("%.1f ms under `rr`, %.1f under `o1`, %.1f under `cfs` and %.1f under `eevdf`. It is %g under `ctss`, `bfs` and `muqss`",
		latency("rr"), latency("o1"), latency("cfs"), latency("eevdf"), max(latency("ctss"), latency("bfs"), latency("muqss")))
}

func TestQuotedStudiesOfMapReduce(t *testing.T) {
	page := pageQuoting(t, "ready-studies.md")
	for log, edits := range map[string]*strings.Replacer{
		"FB-2009_samples_24_times_1hr_0.tsv.gz": strings.NewReplacer(),
		"alibaba2018-dags.csv.gz":               strings.NewReplacer("# input.", "input.", "# transform.", "transform."),
	} {
		file := filepath.Join(t.TempDir(), "mapreduce-learning.toml")
		trace(t, "study", "new", "mapreduce-learning", "--workload", testenv.Shared(t, "data/workflows/"+log), "-o", file)
		mustWrite(t, file, []byte(edits.Replace(string(mustRead(t, file)))))
		r := printedBy(t, "study", "run", file, "-o", t.TempDir()).where("load=0.8")
		var cells []string
		for _, policy := range []string{"FIFO", "fair", "qlearn", "anomaly", "classes"} {
			cells = append(cells, r.where("policy="+policy).interval("mean_makespan", 0))
		}
		page.hasRow(cells...)
	}
}
