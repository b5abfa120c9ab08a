/** Why nothing is known of a time, as a clause. */
export const GAP_CAUSES = {
  'headway-away': 'Headway was not watching, or stopped before it could store',
  'cluster-unreachable': 'the cluster was unreachable',
  overflow: 'history could not be stored',
  'partly-unread': 'some kinds could not be read',
};
