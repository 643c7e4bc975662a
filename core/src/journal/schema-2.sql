-- 'cry', 'scream' or 'sob'. NULL if the episode was missed, or its model has no classes of sound.
ALTER TABLE episodes ADD COLUMN kind TEXT;
