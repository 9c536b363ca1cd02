"""The paper's part: silhouette, LLE, SVM, templates and interpolation, and the labels that they learn from."""
