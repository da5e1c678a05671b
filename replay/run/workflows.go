package run

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/replay/schedule"
)

func (s Spec) parseDependencies(setup *Setup) error {
	rule, rules := strings.ToLower(s.Dependencies), []string{schedule.KeepDependencies, schedule.IgnoreDependencies}
	if rule != "" && !slices.Contains(rules, rule) {
		return fmt.Errorf("--dependencies cannot be %q; %s", s.Dependencies, nearest.Hint(rule, rules))
	}
	setup.Options.Dependencies = rule
	return nil
}

// bandwidthSyntax has a number, a prefix, and bits or bytes. It leaves out a lone b, which could be either.
var bandwidthSyntax = lazy.Regexp(`^([0-9.]+(?:[eE][-+]?[0-9]+)?) *(?:([kKmMgGtT])(i?))?(B/s|B|bit/s|bit|bps|)$`)

func (s Spec) parseBandwidth(setup *Setup) error {
	if s.Bandwidth == "" {
		return nil
	}
	fault := fmt.Errorf("--bandwidth cannot be %q; write bytes or bits per second, as in 125MB/s, 1GiB/s or 10Gbit/s", s.Bandwidth)
	parts := bandwidthSyntax().FindStringSubmatch(strings.TrimSpace(s.Bandwidth))
	if parts == nil {
		return fault
	}
	prefix, binary, unit := strings.ToUpper(parts[2]), parts[3] != "", parts[4]
	rate, err := strconv.ParseFloat(parts[1], 64)
	if err != nil || rate <= 0 || prefix != "" && unit == "" {
		return fault
	}
	step := 1000.0
	if binary {
		step = 1024
	}
	if prefix != "" {
		rate *= math.Pow(step, float64(1+strings.Index("KMGT", prefix)))
	}
	if strings.HasPrefix(unit, "b") {
		rate /= 8
	}
	setup.Options.Bandwidth = rate
	return nil
}

func (s Spec) parseStorage(setup *Setup) error {
	setup.Options.Storage = schedule.Storage{RackSize: s.RackSize, Oversubscription: s.Oversubscription}
	if s.Replicas == "" {
		return nil
	}
	replicas, err := strconv.Atoi(strings.TrimSpace(s.Replicas))
	if err != nil || replicas < 0 {
		return fmt.Errorf("--replicas must be a whole number from 0, not %q", s.Replicas)
	}
	if replicas == 0 {
		replicas = -1 // in the options, 0 is the default
	}
	setup.Options.Storage.Replicas = replicas
	return nil
}
