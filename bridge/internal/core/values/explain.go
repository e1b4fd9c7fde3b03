package values

import (
	"errors"

	"github.com/espalier-bt/espalier/msgs"
)

// Explain splits an error into its cause and a hint.
func Explain(err error) (cause, hint string) {
	if detail := (*msgs.Error)(nil); errors.As(err, &detail) && detail.Hint != "" {
		bare := *detail
		bare.Hint = ""
		return bare.Error(), detail.Hint
	}
	return err.Error(), "compare it with the type's definition"
}
