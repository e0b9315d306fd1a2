package write_test

import (
	"errors"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestAWriteToARefusedRecordThatDoesNotLoadFindsItMissing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		must(t, w.db.Callback().Query().After("gorm:query").Register("decrypt", func(tx *gorm.DB) {
			if tasks, ok := tx.Statement.Dest.(*[]*desk.Task); ok && len(*tasks) > 0 && (*tasks)[0].ID > 1 {
				_ = tx.AddError(errors.New("no key decrypts this"))
			}
		}))
		w.want(`bob update_task {"id":3,"set":{"points":5}}`, "no such record, or you may not view it")
		w.want(`bob update_task {"id":2,"set":{"points":5}}`, "internal error")
		w.want(`bob update_task {"id":1,"set":{"points":5}}`, `"applied"`)
	})
}
