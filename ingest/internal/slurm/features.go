package slurm

import (
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// featureList is the look of sbatch's --constraint.
var featureList = lazy.Regexp(`^[(\[]*[^\s|&,()\[\]]+([)\]]|\*\d+)*([|&,][(\[]*[^\s|&,()\[\]]+([)\]]|\*\d+)*)*$`)

// constraintsOf spells features and GPU models as the job table does: (a|b)&c on an A100 is
// "feature=a|b feature=c model=a100". It leaves out, as odd, features that not every node need have.
func constraintsOf(features, models string) (text string, odd bool) {
	var labels []string
	if !IsBlank(features) && features != "(null)" {
		var clauses []string
		if !strings.ContainsAny(features, "*!") && len(features) <= longestFeatures && featureList().MatchString(features) {
			clauses = (&featureParser{features}).expression()
		}
		odd = clauses == nil
		for _, clause := range clauses {
			labels = append(labels, "feature="+clause)
		}
	}
	if models != "" {
		labels = append(labels, "model="+models)
	}
	return strings.Join(labels, " "), odd
}

// Alternatives multiply, so these keep a job's constraints short.
const (
	longestFeatures = 4096
	mostClauses     = 64
)

// A featureParser turns an expression into clauses that must all hold, each a list of alternatives.
// It returns nil if there would be too many.
type featureParser struct{ rest string }

// expression goes from left to right, as Slurm does: & does not bind more tightly than |.
func (p *featureParser) expression() []string {
	clauses := p.operand()
	for clauses != nil && p.rest != "" {
		operator := p.rest[0]
		p.rest = p.rest[1:]
		if operator == ')' || operator == ']' {
			break
		}
		switch next := p.operand(); {
		case next == nil || operator == '|' && len(clauses)*len(next) > mostClauses:
			return nil
		case operator == '|':
			clauses = eitherOf(clauses, next)
		default:
			clauses = append(clauses, next...)
		}
	}
	return clauses
}

func (p *featureParser) operand() []string {
	length := strings.IndexAny(p.rest+"|", "|&,()[]")
	if length > 0 {
		name := p.rest[:length]
		p.rest = p.rest[length:]
		return []string{name}
	}
	if p.rest == "" {
		return nil
	}
	p.rest = p.rest[1:] // an opening bracket
	return p.expression()
}

func eitherOf(left, right []string) []string {
	var clauses []string
	for _, a := range left {
		for _, b := range right {
			clauses = append(clauses, a+"|"+b)
		}
	}
	return clauses
}
