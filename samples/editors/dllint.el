;;; dllint.el --- Check MLIR data layouts with M-x dllint  -*- lexical-binding: t -*-

(require 'compile)

(define-compilation-mode dllint-mode "dllint"
  "Compilation mode for dllint's concise format."
  (setq-local compilation-error-regexp-alist
              '(("^\\(.+?\\):\\([0-9]+\\):\\([0-9]+\\): \\(?:error\\|\\(warning\\)\\|\\(note\\)\\): "
                 1 2 3 (4 . 5))))
  ;; dllint counts characters, so a tab is one column.
  (setq-local compilation-error-screen-columns nil))

(defun dllint ()
  "Check the current file, or else the current folder."
  (interactive)
  (compilation-start
   (concat "dllint check --format concise --color never "
           (shell-quote-argument (or buffer-file-name ".")))
   #'dllint-mode))

(provide 'dllint)
