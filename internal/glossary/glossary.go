// Package glossary knows the columns of results by name: how to say each in words, what it means,
// and which way is better.
//
// Most names are built of parts, as p95_wait and mean_wait_diff_ci95 are, and are explained by them.
package glossary

import (
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// The endings of columns that are derived from another.
const (
	Interval   = "_ci95"
	Difference = "_diff"
	Change     = "_change"

	PresetDifference = "_preset_diff"
)

// phrases are the names that are not said word by word.
var phrases = map[string]string{
	"ci95": "95% interval", "max_procs": "size up to", "procs_up_to": "size up to", "ks": "KS distance", "gini": "Gini index",
	"cpu_hours": "CPU-hours", "gpu_hours": "GPU-hours", "energy_kwh": "energy", "carbon_kg": "carbon", "span_days": "span in days",
	"cv_procs": "CV of size", "mean_procs": "mean size", "median_procs": "median size", "max_wait_user": "user who waited longest",
	"job_fraction": "share of jobs", "work_fraction": "share of work", "rejected_work_fraction": "share of work rejected",
	"serial_fraction": "share of serial jobs", "power_of_two_fraction": "share of power-of-two sizes",
	"empty_fraction": "share of empty windows", "overrun_fraction": "share that overran", "under_tenth_fraction": "share under a tenth",
	"top_twenty_fraction":  "share of 20 commonest",
	"single_mean_response": "mean response of single-cluster jobs", "coallocated_mean_response": "mean response of co-allocated jobs",
}

var spelledOut = map[string]string{
	"procs": "processors", "coallocated": "co-allocated", "max": "maximum", "min": "minimum", "jain": "Jain's index of",
	"cpu": "CPU", "gpu": "GPU", "cpus": "CPUs", "gpus": "GPUs", "cv": "CV", "qos": "QOS", "id": "ID", "interarrival": "inter-arrival time",
}

var (
	ourName    = lazy.Regexp(`^([a-z0-9_]|[0-9]\.[0-9])*$`)
	percentile = lazy.Regexp(`^p([0-9]+(\.[0-9]+)?)$`)
)

// Words returns a column's name as a heading says it. A user's text, as in a pivot, stays as it is.
func Words(column string) string {
	if !ourName().MatchString(column) {
		return column
	}
	if phrase, ok := phrases[column]; ok {
		return phrase
	}
	if base, ok := strings.CutSuffix(column, Interval); ok {
		return "95% interval of " + Words(base)
	}
	if base, ok := strings.CutSuffix(column, PresetDifference); ok {
		return "difference from best preset in " + Words(base)
	}
	if base, ok := strings.CutSuffix(column, Difference); ok {
		return "difference in " + Words(base)
	}
	if base, ok := strings.CutSuffix(column, Change); ok {
		return "change in " + Words(base)
	}
	words := strings.Split(column, "_")
	for i, word := range words {
		if long, ok := spelledOut[word]; ok {
			words[i] = long
		} else if percentile().MatchString(word) {
			words[i] = ordinal(word[1:]) + " percentile"
		}
	}
	return strings.Join(words, " ")
}

func ordinal(number string) string {
	endings := map[byte]string{'1': "st", '2': "nd", '3': "rd"}
	ending, special := endings[number[len(number)-1]]
	if isTeen := len(number) == 2 && number[0] == '1'; !special || isTeen {
		ending = "th"
	}
	return number + ending
}

var (
	delay          = lazy.Regexp(`(^|_)(mean|median|max|p[0-9.]+)_(wait|response|(bounded_)?slowdown|lateness|latency|total_wait)$`)
	lowerIsBetter  = []string{"makespan", "mean_makespan", "mean_makespan_ratio", "final_backlog", "evictions", "lost_work", "capacity_loss", "share_gap", "stranded", "energy_kwh", "carbon_kg", "energy_cost"}
	higherIsBetter = []string{
		"utilization", "net_utilization", "jain_wait", "jain_bounded_slowdown", "jain_share",
		"rank_correlation", "cpu_efficiency", "memory_efficiency",
	}
)

// Better returns -1 for a column in which lower is better, 1 where higher is, and 0 for the rest.
// Gross utilization is among the rest, since it rises with the time that is lost in spanning clusters.
func Better(column string) int {
	column = strings.TrimSuffix(column, Difference)
	switch {
	case strings.HasPrefix(column, "recorded_"), strings.HasPrefix(column, "baseline_"):
		return 0
	case delay().MatchString(column) || slices.Contains(lowerIsBetter, column):
		return -1
	case slices.Contains(higherIsBetter, column):
		return 1
	}
	return 0
}

// Meaning returns a sentence or two about a column, or "" for a name that is not known.
func Meaning(column string) string {
	if meaning, ok := meanings[column]; ok {
		return meaning
	}
	if base, ok := strings.CutSuffix(column, Interval); ok {
		return "Half the width of the 95% confidence interval of " + Words(base) + "."
	}
	if base, ok := strings.CutSuffix(column, PresetDifference); ok {
		return "The " + Words(base) + " less that of the best preset, on the same jobs."
	}
	if base, ok := strings.CutSuffix(column, Difference); ok {
		return "The " + Words(base) + " less that of the baseline, on the same jobs."
	}
	if base, ok := strings.CutSuffix(column, Change); ok {
		return "By how many percent the " + Words(base) + " is above the baseline's."
	}
	if base, ok := strings.CutPrefix(column, "recorded_"); ok && Meaning(base) != "" {
		return "The " + Words(base) + " in the log itself, to hold the replay against."
	}
	if base, ok := strings.CutPrefix(column, "baseline_"); ok && Meaning(base) != "" {
		return "The " + Words(base) + " without the change."
	}
	return statisticMeaning(column)
}

// statisticMeaning explains names such as mean_wait, and p95 by itself.
func statisticMeaning(column string) string {
	statistic, name, _ := strings.Cut(column, "_")
	quantity, known := quantities[name]
	switch {
	case !known:
		return ""
	case percentile().MatchString(statistic):
		return "For " + statistic[1:] + "% of the jobs, " + quantity + " is at most this."
	case statistics[statistic] != "":
		return statistics[statistic] + " of " + quantity + "."
	}
	return ""
}
