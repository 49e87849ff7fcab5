"""The choice, fit and validation of `predicted_words`, on the study of Kressner and Rozell (2015)."""
