package platform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/nearest"
)

const (
	maxWatts  = 1e12
	maxLevels = 100
)

// Watts is what a node draws in each state, or a processor of a plain cluster. A node that is partly
// busy draws Idle, and the busy share of its CPUs times the difference to Busy.
type Watts struct {
	Idle     float64 `json:"idle" toml:"idle"`
	Busy     float64 `json:"busy" toml:"busy"`
	Off      float64 `json:"off,omitempty" toml:"off,omitempty"`
	Shutdown float64 `json:"shutdown,omitempty" toml:"shutdown,omitempty"` // 0 stands for Idle
	Boot     float64 `json:"boot,omitempty" toml:"boot,omitempty"`         // 0 stands for Idle
}

// Power is how a site draws and saves energy.
type Power struct {
	Watts
	ShutdownTime float64 `json:"shutdown_time,omitempty"`
	BootTime     float64 `json:"boot_time,omitempty"`
	// DownAfter, unless nil, is how long a node is idle before it shuts down.
	DownAfter *float64 `json:"down_after,omitempty"`

	Levels []Level `json:"levels,omitempty"` // below full speed, the fastest first
	Speed  float64 `json:"speed,omitempty"`  // the level that jobs run at; 0 stands for full speed
	Cap    float64 `json:"cap,omitempty"`    // watts that the whole site may draw; 0 is none

	Carbon Series `json:"carbon,omitzero"` // grams of CO₂ for each kWh
	Price  Series `json:"price,omitzero"`  // of each kWh
}

// A Level is a clock frequency: how fast a job then works, and what replaces the site's [Watts.Busy].
// A group of nodes with watts of its own saves the same share of the difference between busy and idle.
type Level struct {
	Speed float64 `json:"speed"`
	Busy  float64 `json:"busy"`
}

// WattsOf returns what each node of a group draws, on a site with [Site.Power].
func (s *Site) WattsOf(group int) Watts {
	w := s.Power.Watts
	if group < len(s.Nodes) && s.Nodes[group].Watts != nil {
		w = *s.Nodes[group].Watts
	}
	w.Shutdown, w.Boot = cmp.Or(w.Shutdown, w.Idle), cmp.Or(w.Boot, w.Idle)
	return w
}

// BusyShare returns the share of the difference between busy and idle that is drawn at a level's
// speed. At any other speed it is 1.
func (p *Power) BusyShare(speed float64) float64 {
	for _, level := range p.Levels {
		if math.Abs(level.Speed-speed) < 1e-9 && p.Busy > p.Idle {
			return (level.Busy - p.Idle) / (p.Busy - p.Idle)
		}
	}
	return 1
}

// A powerKey is a setting of --power and of the table [power].
type powerKey struct {
	name string
	set  func(p *Power, text, folder string) error
	text func(p *Power) string // empty if it is not set
}

var powerKeys = []powerKey{
	wattsKey("idle", func(p *Power) *float64 { return &p.Idle }),
	wattsKey("busy", func(p *Power) *float64 { return &p.Busy }),
	wattsKey("off", func(p *Power) *float64 { return &p.Off }),
	wattsKey("shutdown", func(p *Power) *float64 { return &p.Shutdown }),
	wattsKey("boot", func(p *Power) *float64 { return &p.Boot }),
	numberKey("shutdown-time", duration.Parse, func(p *Power) *float64 { return &p.ShutdownTime }),
	numberKey("boot-time", duration.Parse, func(p *Power) *float64 { return &p.BootTime }),
	{"down-after", (*Power).setDownAfter, (*Power).downAfterText},
	{"levels", (*Power).setLevels, (*Power).levelsText},
	numberKey("speed", parseSpeed, func(p *Power) *float64 { return &p.Speed }),
	wattsKey("cap", func(p *Power) *float64 { return &p.Cap }),
	seriesKey("carbon", func(p *Power) *Series { return &p.Carbon }),
	seriesKey("price", func(p *Power) *Series { return &p.Price }),
}

func wattsKey(name string, of func(*Power) *float64) powerKey { return numberKey(name, parseWatts, of) }

func numberKey(name string, parse func(string) (float64, error), of func(*Power) *float64) powerKey {
	set := func(p *Power, text, _ string) (err error) {
		*of(p), err = parse(text)
		return err
	}
	return powerKey{name, set, func(p *Power) string {
		if *of(p) == 0 {
			return ""
		}
		return formatNumber(*of(p))
	}}
}

func seriesKey(name string, of func(*Power) *Series) powerKey {
	set := func(p *Power, text, folder string) (err error) {
		*of(p), err = parseSeries(name, text, folder)
		return err
	}
	return powerKey{name, set, func(p *Power) string { return of(p).text() }}
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// isNone reports whether a value turns its setting off.
func isNone(text string) bool {
	return slices.Contains([]string{"none", "never", "unlimited", "infinite"}, strings.ToLower(text))
}

// keyName is the spelling of a key in which down_after and Down-After are the same.
func keyName(text string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-")
}

// set reads one setting. A file that it names is looked for in folder.
func (p *Power) set(name, text, folder string) error {
	var names []string
	for _, key := range powerKeys {
		if key.name != keyName(name) {
			names = append(names, key.name)
			continue
		}
		if err := key.set(p, strings.TrimSpace(text), folder); err != nil {
			return fmt.Errorf("%s: %w", key.name, err)
		}
		return nil
	}
	return fmt.Errorf("power has no setting %q; %s", name, nearest.Hint(keyName(name), names))
}

// parseWatts reads 95, 95W, 12kW or 1.5MW.
func parseWatts(text string) (float64, error) {
	if isNone(text) {
		return 0, nil
	}
	digits, unit := strings.TrimSuffix(strings.ToLower(text), "w"), 1.0
	if rest, kilo := strings.CutSuffix(digits, "k"); kilo {
		digits, unit = rest, 1e3
	} else if rest, mega := strings.CutSuffix(digits, "m"); mega {
		digits, unit = rest, 1e6
	}
	watts, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !isWatts(watts*unit) {
		return 0, fmt.Errorf("%q is not a number of watts, such as 95 or 12kW", text)
	}
	return watts * unit, nil
}

func isWatts(x float64) bool { return x >= 0 && x <= maxWatts }

func parseSpeed(text string) (float64, error) {
	speed, err := strconv.ParseFloat(text, 64)
	if err != nil || !(speed >= 1e-3 && speed <= 1) {
		return 0, fmt.Errorf("%q is not a share of full speed, from 0.001 to 1", text)
	}
	return speed, nil
}

func (p *Power) setDownAfter(text, _ string) error {
	p.DownAfter = nil
	if isNone(text) {
		return nil
	}
	seconds, err := duration.Parse(text)
	p.DownAfter = &seconds
	return err
}

func (p *Power) downAfterText() string {
	if p.DownAfter == nil {
		return ""
	}
	return duration.Format(*p.DownAfter)
}

// setLevels reads "0.8@160 0.6@135": speeds, each at its busy watts.
func (p *Power) setLevels(text, _ string) error {
	p.Levels = nil
	if isNone(text) {
		return nil
	}
	for item := range strings.FieldsSeq(text) {
		speedText, wattsText, found := strings.Cut(item, "@")
		speed, speedErr := parseSpeed(speedText)
		watts, wattsErr := parseWatts(wattsText)
		if !found || speedErr != nil || wattsErr != nil {
			return fmt.Errorf("%q is not a share of full speed at its busy watts, such as 0.8@160", item)
		}
		p.Levels = append(p.Levels, Level{speed, watts})
	}
	slices.SortStableFunc(p.Levels, func(a, b Level) int { return cmp.Compare(b.Speed, a.Speed) })
	return nil
}

func (p *Power) levelsText() string {
	var items []string
	for _, level := range p.Levels {
		items = append(items, formatNumber(level.Speed)+"@"+formatNumber(level.Busy))
	}
	return strings.Join(items, " ")
}

func (w Watts) check() error {
	switch {
	case !isWatts(w.Idle) || !isWatts(w.Busy) || !isWatts(w.Off) || !isWatts(w.Shutdown) || !isWatts(w.Boot):
		return fmt.Errorf("watts are between 0 and %g", maxWatts)
	case w.Busy == 0:
		return errors.New("it needs the watts when idle and when busy, as in idle=95,busy=190")
	case w.Busy < w.Idle || w.Idle < w.Off:
		return fmt.Errorf("watts must not fall from off (%g) to idle (%g) to busy (%g)", w.Off, w.Idle, w.Busy)
	}
	return nil
}

func (s *Site) checkPower() error {
	p := s.Power
	for _, g := range s.Nodes {
		if g.Watts == nil {
			continue
		}
		if p == nil {
			return fmt.Errorf("nodes %.60s have watts, so the other nodes need them too, in [power]", g.Hosts)
		}
		if err := g.Watts.check(); err != nil {
			return fmt.Errorf("nodes %.60s: %w", g.Hosts, err)
		}
	}
	if p == nil {
		return nil
	}
	if err := cmp.Or(p.check(), p.checkLevels(), p.Carbon.check(), p.Price.check()); err != nil {
		return fmt.Errorf("power: %w", err)
	}
	if !isDuration(p.ShutdownTime) || !isDuration(p.BootTime) || p.DownAfter != nil && !isDuration(*p.DownAfter) || !isWatts(p.Cap) {
		return errors.New("power: a time or the cap is out of range")
	}
	return nil
}

func (p *Power) checkLevels() error {
	if len(p.Levels) > maxLevels {
		return fmt.Errorf("there are at most %d levels", maxLevels)
	}
	faster := Level{1, p.Busy}
	for _, level := range p.Levels {
		if !(level.Speed >= 1e-3 && level.Speed < faster.Speed && level.Busy >= p.Idle && level.Busy <= faster.Busy) {
			return fmt.Errorf("the level %g@%g must be slower than %g@%g and draw no more, nor less than an idle node", level.Speed, level.Busy, faster.Speed, faster.Busy)
		}
		faster = level
	}
	if p.Speed != 0 && p.Speed != 1 && !slices.ContainsFunc(p.Levels, func(l Level) bool { return l.Speed == p.Speed }) {
		return fmt.Errorf("no level has the speed %g; give its busy watts, as in levels=%g@150", p.Speed, p.Speed)
	}
	return nil
}
