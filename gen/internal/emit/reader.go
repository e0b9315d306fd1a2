package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
)

// reader returns the body of the function that hands a field of the record m to the runtime.
func (f file) reader(s model.Scalar) string {
	scalar := f.Agentkit("runtime/scalar")
	var steps []string
	guard := func(pointers []string) {
		if len(pointers) > 0 {
			steps = append(steps, fmt.Sprintf("if %s == nil {\nreturn %s.Null()\n}", strings.Join(pointers, " == nil || "), scalar))
		}
	}
	// A method runs between the guards of the record and those of its result.
	ofRecord := slices.DeleteFunc(slices.Clone(s.Guards), func(pointer string) bool { return strings.HasPrefix(pointer, "v") })
	guard(ofRecord)
	switch call := "m." + s.Method + "()"; {
	case s.Method == "":
	case s.Fallible:
		steps = append(steps, "v, err := "+call, fmt.Sprintf("if err != nil {\nreturn %s.Error(err)\n}", scalar))
	case s.Selector == "v" && len(s.Guards) == 0:
		s.Selector = call
	default:
		steps = append(steps, "v := "+call)
	}
	guard(s.Guards[len(ofRecord):])
	if steps == nil {
		return "{ return " + read(scalar, s) + " }"
	}
	return "{\n" + strings.Join(steps, "\n") + "\nreturn " + read(scalar, s) + "\n}"
}

// read spells the call of package scalar that takes the value.
func read(scalar string, s model.Scalar) string {
	reader := scalar + "." + s.Reader
	switch {
	case s.List:
		return fmt.Sprintf("%s.List(%s, %s)", scalar, s.Selector, reader)
	case s.Valid != "":
		return fmt.Sprintf("%s.Nullable(%s, %s, %s)", scalar, s.Valid, s.Selector, reader)
	case s.Pointer:
		return fmt.Sprintf("%s.Pointer(%s, %s)", scalar, s.Selector, reader)
	}
	return fmt.Sprintf("%s(%s)", reader, s.Selector)
}
