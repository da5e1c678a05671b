package schedules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
)

// replayConditions is the line that goes above every result of a replay.
func replayConditions(runs []comparedRun) string {
	conditions := []string{"Platform " + listRuns(unmerged(runs), " and ", func(r comparedRun) string {
		if r.s.Rules().Merged {
			return r.s.Platform.String() + " (all clusters merged)"
		}
		return r.s.Platform.String()
	})}
	add := func(format string, describe func(comparedRun) string) {
		if list := listRuns(runs, ", ", describe); list != "" {
			conditions = append(conditions, fmt.Sprintf(format, list))
		}
	}
	add("%s", func(r comparedRun) string { return textIf(len(r.s.Platform.Clusters) > 1, spanningCost(r.s.Cost)) })
	add("offered load %s", func(r comparedRun) string {
		return textIf(!math.IsNaN(r.OfferedLoad), fmt.Sprintf("%.3g", r.OfferedLoad)+textIf(len(r.s.Platform.Machines) > 0, " of the CPU"))
	})
	add("%s", transferCost)
	add("seed %s", func(r comparedRun) string { return strconv.FormatUint(r.s.Seed, 10) })
	add("homes %s", func(r comparedRun) string {
		if r.s.HomesDrawn {
			return "drawn at random"
		}
		return textIf(r.s.Homes != "", "from the trace's "+r.s.Homes)
	})
	return strings.Join(conditions, "; ") + "."
}

// unmerged leaves out the baselines that merge the clusters, unless there is nothing else.
func unmerged(runs []comparedRun) []comparedRun {
	rest := slices.DeleteFunc(slices.Clone(runs), func(r comparedRun) bool { return r.s.Rules().Merged })
	if len(rest) == 0 {
		return runs
	}
	return rest
}

func transferCost(r comparedRun) string {
	if r.s.Bandwidth == 0 {
		return textIf(slices.ContainsFunc(r.s.BytesMoved, func(bytes float64) bool { return bytes > 0 }), "transfers take no time")
	}
	return fmt.Sprintf("transfers at %.4g MB/s", r.s.Bandwidth/1e6)
}

func spanningCost(c schedule.Cost) string {
	switch c.Model {
	case "constant":
		return fmt.Sprintf("spanning clusters multiplies run time by %g", c.Factor)
	case "growing":
		return fmt.Sprintf("each further cluster adds %s to run time", percentOf(c.Step))
	case "comm":
		return fmt.Sprintf("spanning clusters makes %s of run time %g times as long", percentOf(c.Share), c.Ratio)
	case "table":
		return "spanning clusters costs what was measured"
	case "links":
		return fmt.Sprintf("spanning jobs share uplinks for %s of run time, at %g Mbit/s a processor", percentOf(c.Share), c.Bandwidth)
	}
	return "spanning clusters costs nothing"
}

// conditionNotes returns the notes of every table about a replay.
func conditionNotes(runs []comparedRun) sentences {
	if len(runs) == 0 {
		return nil
	}
	notes := sentences{replayConditions(runs)}
	notes.addPerRun(runs, "Estimates come from the true run time (%s), which no real scheduler knows.", func(r comparedRun) string {
		return textIf(r.s.Key("planner") == "", r.s.Rules().Foresight)
	})
	notes.addPerRun(runs, "%s", func(r comparedRun) string {
		return textIf(r.s.Key("planner") != "", "The plan is made from the true run times, which no real scheduler knows.")
	})
	notes.addPerRun(runs, "On this site %s.", siteConditions)
	notes.addPerRun(runs, feedbackNote, sessionGap)
	notes.addPerRun(runs, "Bounded slowdown takes a shorter run as %s long.", func(r comparedRun) string {
		threshold := r.s.SlowdownThreshold
		return textIf(threshold != 0 && threshold != defaultSlowdownThreshold, duration.Format(threshold.Seconds()))
	})
	notes.addPerRun(runs, "Jobs that were running when the log began or ended have %s of the work; they hold processors, but are not measured.", func(r comparedRun) string {
		return textIf(r.BackgroundWorkFraction > 0, percentOf(r.BackgroundWorkFraction))
	})
	return notes
}

// summaryNotes returns the conditions, and every way in which the jobs differ from the log's.
func summaryNotes(runs []comparedRun) []string {
	notes := conditionNotes(runs)
	notes.addCalendarNotes(runs)
	notes.addPerRun(runs, "Excluded: %s.", func(r comparedRun) string { return countReasons(r.s, schedule.Excluded, r.Excluded) })
	notes.addPerRun(runs, "Rejected: %s.", func(r comparedRun) string { return countReasons(r.s, schedule.Rejected, r.Rejected) })
	notes.addPerRun(runs, "Substituted: %s.", func(r comparedRun) string { return substitutions(r.s) })
	return notes
}

func substitutions(s *schedule.Schedule) string {
	other := "requested"
	if s.Size == "requested" {
		other = "allocated"
	}
	var items []string
	add := func(n int, format string) {
		if n > 0 {
			items = append(items, fmt.Sprintf(format, jobCount(n)))
		}
	}
	add(s.SizeFallbacks, "the "+other+" size for the missing one of %s")
	add(s.MissingEstimates, "the true run time for the missing estimate of %s")
	add(s.Unlimited, "a year for the estimate of %s without a time limit")
	add(s.RaisedEstimates, "the true run time for the too short estimate of %s")
	return strings.Join(items, "; ")
}

// countReasons lists why jobs had an outcome, given how many did.
func countReasons(s *schedule.Schedule, outcome schedule.Outcome, total int) string {
	if total == 0 {
		return ""
	}
	var counts [math.MaxUint8 + 1]int
	for _, reason := range s.Reason {
		counts[reason]++
	}
	var items []string
	for code, n := range counts {
		if reason := schedule.Reason(code); n > 0 && reason.Outcome() == outcome {
			items = append(items, fmt.Sprintf("%s (%s)", jobCount(n), reason))
		}
	}
	return strings.Join(items, ", ")
}

func replayWarnings(runs []comparedRun) []string {
	var warnings sentences
	for _, r := range runs {
		for line := range strings.Lines(r.s.TraceWarnings) {
			warnings.addOnce(strings.TrimSuffix(line, "\n"))
		}
	}
	warnings = append(warnings, siteWarnings(runs)...)
	addTariffWarnings(&warnings, runs)
	if slices.ContainsFunc(runs, func(r comparedRun) bool { return !r.comparable }) {
		shares := listRuns(runs, ", ", func(r comparedRun) string { return r.s.Policy + " " + percentOf(r.RejectedWorkFraction) })
		warnings = append(warnings, "not comparable: the policies rejected different jobs (share of the work: "+
			shares+"); --common-jobs replays only the jobs that all admit")
	}
	warnings.addPerRun(runs, "%s", func(r comparedRun) string {
		return textIf(r.Measured == 0, "no job was measured, so there are no means")
	})
	warnings.addPerRun(runs, "%s", func(r comparedRun) string {
		return textIf(r.Coallocated > 0 && r.s.Cost.Model == "", "jobs spanned clusters and no cost was given, which flatters co-allocation; set --extension")
	})
	warnings.addPerRun(runs, "offered load is %s: more work arrives than the platform can do", func(r comparedRun) string {
		most := meanSpeed(r.s.Platform)
		// Rounding submit times can leave --load 1 a hair above it.
		return textIf(r.OfferedLoad > most*(1+1e-6), fmt.Sprintf("%.4g, above %.4g", r.OfferedLoad, most)+textIf(most != 1, ", the processors' mean speed"))
	})
	warnings.addPerRun(runs, "%s", func(r comparedRun) string {
		return textIf(r.Saturated, "saturated: the backlog persists and grows, so the means depend on the trace's length")
	})
	warnings.addPerRun(runs, "over %s of the work still waits as the window ends (final_backlog), so utilization and waits depend on where it ends", func(r comparedRun) string {
		return textIf(!r.Saturated && r.FinalBacklog > largeFinalBacklog, percentOf(largeFinalBacklog))
	})
	warnings.addPerRun(runs, "%s had parts above the limit, for want of clusters or nodes to split over", func(r comparedRun) string {
		n := overLimit(r.s)
		return textIf(n > 0, jobCount(n))
	})
	warnings.addPerRun(runs, "censored runs hold %s of the work, and are in no mean; --censored exclude leaves them out", func(r comparedRun) string {
		return textIf(r.BackgroundWorkFraction > 0.5, percentOf(r.BackgroundWorkFraction))
	})
	warnings.addPerRun(runs, "the dependencies of %s are ignored; --dependencies keep makes them wait for their parents", func(r comparedRun) string {
		return textIf(r.s.IgnoredDependencies > 0, jobCount(r.s.IgnoredDependencies))
	})
	for _, r := range runs {
		for _, own := range r.s.Warnings {
			if len(runs) == 1 || slices.ContainsFunc(runs, func(other comparedRun) bool { return !slices.Contains(other.s.Warnings, own) }) {
				own = r.s.Policy + ": " + own
			}
			warnings.addOnce(own)
		}
	}
	return warnings
}

// meanSpeed is the offered load that keeps every processor busy.
func meanSpeed(p platform.Platform) float64 {
	if len(p.Clusters) == 0 {
		return 1
	}
	total := 0.0
	for _, c := range p.Clusters {
		total += cmp.Or(c.Speed, 1) * float64(c.Procs)
	}
	return total / float64(p.Procs())
}

// overLimit counts the jobs that the policy's limit applied to, and that ran with a larger part.
func overLimit(s *schedule.Schedule) int {
	limit := int(s.Rules().ComponentLimit)
	if limit == 0 {
		return 0
	}
	n := 0
	for row, run := range s.Runs() {
		if len(s.Jobs.Components.At(row)) == 0 && slices.ContainsFunc(run.Placement, func(p schedule.Part) bool { return int(p.Procs) > limit }) {
			n++
		}
	}
	return n
}

// sentences are a table's notes or its warnings.
type sentences []string

func (list *sentences) addOnce(sentence string) {
	if sentence != "" && !slices.Contains(*list, sentence) {
		*list = append(*list, sentence)
	}
}

// addPerRun adds a sentence for each different thing that finding says of the runs. It names the runs
// unless it holds for all of them.
func (list *sentences) addPerRun(runs []comparedRun, format string, finding func(comparedRun) string) {
	var findings []string
	holders := map[string][]comparedRun{}
	for _, r := range runs {
		if found := finding(r); found != "" {
			if holders[found] == nil {
				findings = append(findings, found)
			}
			holders[found] = append(holders[found], r)
		}
	}
	for _, found := range findings {
		sentence := fmt.Sprintf(format, found)
		if len(holders[found]) < len(runs) {
			sentence = nameRuns(holders[found], runs) + ": " + strings.ToLower(sentence[:1]) + sentence[1:]
		}
		*list = append(*list, sentence)
	}
}

// nameRuns names some of the runs by policy, with the loads where it is not meant at all of them.
func nameRuns(some, all []comparedRun) string {
	loads := func(runs []comparedRun, policy string) string {
		return listRuns(runs, "/", func(r comparedRun) string { return textIf(r.s.Policy == policy, fmt.Sprint(r.s.Load)) })
	}
	return listRuns(some, ", ", func(r comparedRun) string {
		at := loads(some, r.s.Policy)
		return r.s.Policy + textIf(at != loads(all, r.s.Policy), " at load "+at)
	})
}

// listRuns joins the different things that describe says of the runs.
func listRuns(runs []comparedRun, separator string, describe func(comparedRun) string) string {
	var items []string
	for _, r := range runs {
		if item := describe(r); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return strings.Join(items, separator)
}

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func jobCount(n int) string { return strconv.Itoa(n) + " job" + textIf(n != 1, "s") }

func percentOf(fraction float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", 100*fraction), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + "%"
}
